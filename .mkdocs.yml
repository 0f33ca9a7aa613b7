site_name: pymtjgl
theme:
  name: readthedocs
  highlightjs: false
extra_css:
  - site.css
nav:
  - index.md
  - Start:
      - tutorial-counts.md
      - tutorial-questionnaire.md
      - tutorial.md
      - from-r.md
      - command-line.md
  - Analyse:
      - preparing.md
      - fitting.md
      - tuning.md
      - differences.md
      - measures.md
      - large-problems.md
      - shock.md
      - other-estimators.md
      - choosing.md
  - In and out:
      - files.md
      - report.md
      - plots.md
      - saving.md
      - r-exchange.md
      - scikit-learn.md
  - Evidence:
      - accuracy.md
      - validation.md
      - peers.md
      - speed.md
      - study.md
  - Reference:
      - mathematics.md
      - solver.md
      - new-penalty.md
      - api.md
      - changelog.md
      - contributing.md
validation:
  omitted_files: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_section_style: list
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            heading_level: 3
