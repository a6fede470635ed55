site_name: glmlite
theme:
  name: readthedocs
  highlightjs: false
nav:
  - index.md
  - Coming from R: from-r.md
  - Coming from statsmodels: from-statsmodels.md
  - formulas.md
  - models.md
  - gls.md
  - comparing.md
  - hypotheses.md
  - diagnostics.md
  - likelihood.md
  - plots.md
  - files.md
  - cli.md
  - differences.md
  - numerics.md
  - benchmarks.md
  - api.md
  - architecture.md
exclude_docs: "*.py"
validation:
  omitted_files: warn
  anchors: warn
markdown_extensions:
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            extensions: [docs/fence_examples.py]
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            members_order: source
