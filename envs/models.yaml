# For the rules that run a neural model or call one, and the benchmarks.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip:
      - accelerate==1.16.0
      - filelock==4.7.0
      - huggingface-hub==2.9.0
      - lemminflect==0.2.3
      - llguidance==1.11.0
      - msgspec==0.23.0
      - nlpaug==1.1.11
      - nltk==3.10.4
      - numpy==2.6.0
      - openai==3.79.0
      - protobuf==7.37.1
      - pydantic==2.14.4
      - pyyaml==6.0.5
      - safetensors==0.8.0
      - scikit-learn==1.10.0
      - scipy==1.18.1
      - sentencepiece==0.2.3
      - sklearn-crfsuite==0.5.0
      - tabulate==0.10.0
      - textblob==0.20.1
      - torch==2.16.0
      - tqdm==4.70.2
      - transformers==5.27.1
