site_name: pymtjgl
theme:
  name: readthedocs
  highlightjs: false
extra_css:
  - site.css
nav:
  - index.md
  - Start:
      - tutorial.md
      - from-r.md
      - command-line.md
  - Analyse:
      - fitting.md
      - tuning.md
      - differences.md
      - shock.md
      - other-estimators.md
      - choosing.md
  - In and out:
      - files.md
      - plots.md
      - r-exchange.md
      - scikit-learn.md
  - Evidence:
      - validation.md
      - speed.md
      - study.md
  - Reference:
      - mathematics.md
      - new-penalty.md
      - api.md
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
