# JGL's functions on a list of precision matrices.

subnetworks <- function(theta) python("subnetworks", for_network(given()))

net.degree <- function(theta) python("net.degree", for_network(given()))

net.hubs <- function(theta, nhubs = 10) python("net.hubs", for_network(given()))

net.neighbors <- function(theta, index) python("net.neighbors", for_network(given()))

make.adj.matrix <- function(theta, separate = FALSE) {
  found <- python("make.adj.matrix", for_network(given()))
  first <- matrices(theta)[[1]]
  if (separate) lapply(found, shaped_like, first) else shaped_like(found, first)
}

net.edges <- function(theta) {
  found <- python("net.edges", for_network(given()))
  lapply(found$ends, function(ends) igraph::E(as_graph(found$features, ends)))
}

print.jgl <- function(x, ...) {
  writeLines(python("print.jgl", list(theta = x$theta)))
  invisible(x)
}

plot.jgl <- function(x, ...) {
  found <- python("plot.jgl", list(theta = x$theta))
  graph <- as_graph(found$features, found$ends)
  graph <- igraph::delete_vertices(graph, igraph::degree(graph) == 0)
  if (!length(found$ends)) {
    graphics::plot.new()
    graphics::text(0.5, 0.5, "No edges")
    return(invisible(x))
  }
  classes <- factor(found$classes)
  colours <- grDevices::hcl.colors(nlevels(classes), "Dark 3")
  look <- list(
    vertex.size = 2, vertex.color = "grey30", vertex.frame.color = NA, edge.width = 2,
    vertex.label = if (igraph::vcount(graph) <= MOST_LABELS) igraph::V(graph)$name else NA,
    vertex.label.dist = 1, vertex.label.cex = 0.7, vertex.label.color = "black",
    vertex.label.family = "sans", edge.color = colours[classes], layout = igraph::layout_with_fr
  )
  own <- list(...)
  do.call(igraph::plot.igraph, c(list(graph), own, look[setdiff(names(look), names(own))]))
  if (is.null(own$edge.color)) {
    graphics::legend("topleft", levels(classes), col = colours, lwd = 2, bty = "n", cex = 0.8)
  }
  invisible(x)
}

# More labels than this hide the edges.
MOST_LABELS <- 60

matrices <- function(theta) {
  if (inherits(theta, "pymtjgl_result") && !is.null(theta[["best"]])) theta <- theta$best
  if (inherits(theta, "jgl")) theta$theta else if (is.matrix(theta)) list(theta) else theta
}

for_network <- function(arguments) {
  if (!is.null(arguments[["theta"]])) arguments$theta <- matrices(arguments$theta)
  arguments
}

as_graph <- function(features, ends) {
  if (!requireNamespace("igraph", quietly = TRUE)) {
    stop('this function needs igraph: run install.packages("igraph")', call. = FALSE)
  }
  graph <- igraph::add_edges(igraph::make_empty_graph(length(features), directed = FALSE), ends)
  igraph::set_vertex_attr(graph, "name", value = features)
}
