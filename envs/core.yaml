# For the rules that read, augment, score and tabulate.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip:
      - filelock==4.7.0
      - huggingface-hub==2.9.0
      - jinja2==3.1.6
      - lemminflect==0.2.3
      - matplotlib==3.11.2
      - msgspec==0.23.0
      - nltk==3.10.4
      - numpy==2.6.0
      - openpyxl==3.1.5
      - pandas==3.1.2
      - platformdirs==4.16.0
      - pooch==1.9.0
      - py-rattler==0.30.2
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - pyyaml==6.0.5
      - scikit-learn==1.10.0
      - scipy==1.18.1
      - tabulate==0.10.0
      - textblob==0.20.1
      - tqdm==4.70.2
