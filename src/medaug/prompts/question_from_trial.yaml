# The DKE-Research paper's numerical question, for a model that can read the whole trial.
makes: question
messages:
  - role: system
    content: >-
      You get a clinical trial report and a statement that it entails. Write one question that tests the numerical
      reasoning behind the statement. Its answer is a number that the report gives, or a sum, difference or percentage
      of two such numbers. Do not put the answer in the question. Add two plausible wrong answers. Reply in JSON, as in
      {"answer": "3", "question": "How many patients had gout?", "wrong": "7", "also_wrong": "12"}
  - role: user
    content: "Report:\n$context\n\nStatement: $text"
