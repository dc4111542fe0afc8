site_name: randcore
theme:
  name: material
  font: false
  features: [navigation.tabs, navigation.footer, content.code.copy]
extra_css: [site.css]
hooks: [docs/_site.py]
exclude_docs: "*.py*"
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
markdown_extensions:
  - tables
  - toc: { permalink: true }
  - pymdownx.highlight
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: numpy
            docstring_options: { warnings: false }
            docstring_section_style: list
            inherited_members: true
            filters: ["!^_"]
            separate_signature: true
            show_bases: false
            show_root_toc_entry: false
            show_source: false
nav:
  - Start:
      - index.md
      - installing.md
      - from-numpy.md
      - from-r.md
      - changelog.md
  - Manual:
      - random.md
      - seeds.md
      - sampling.md
      - metropolis.md
      - likelihood.md
      - regression.md
      - differential-expression.md
      - resampling.md
      - segmentation.md
      - hmm.md
      - peaks.md
      - motif-discovery.md
      - motifs.md
      - sequences.md
      - simulate.md
      - cli.md
      - jobs.md
  - Speed:
      - speed.md
      - speed/random.md
      - speed/sampling.md
      - speed/likelihood.md
      - speed/resampling.md
      - speed/segmentation.md
      - speed/hmm.md
      - speed/motif-discovery.md
      - speed/motifs.md
      - speed/files.md
      - speed/simulate.md
  - API:
      - api/random.md
      - api/numpy_random.md
      - api/sampling.md
      - api/likelihood.md
      - api/resampling.md
      - api/segmentation.md
      - api/segments.md
      - api/hmm.md
      - api/motifs.md
      - api/sequences.md
      - api/observations.md
      - api/simulate.md
      - api/jobs.md
  - architecture.md
