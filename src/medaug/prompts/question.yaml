# The DKE-Research paper's numerical question, for a small model. $evidence is the line of the trial that holds a
# number and has most in common with the statement. The schema then allows only that line's numbers as the answer.
makes: question
messages:
  - role: system
    content: You pick a number from a line of a clinical trial, and ask for it in the line's own words. Reply in JSON.
  - role: user
    content: "Statement: Gout was rare in cohort 1.\nLine: Gout 3/80 (3.75%)"
  - role: assistant
    content: '{"answer": "3", "question": "How many patients had gout?", "wrong": "7", "also_wrong": "12"}'
  - role: user
    content: "Statement: Patients take a tablet every day.\nLine: Metformin 850 mg by mouth daily for 12 weeks"
  - role: assistant
    content: '{"answer": "850", "question": "How many mg of metformin are taken daily?", "wrong": "500", "also_wrong": "60"}'
  - role: user
    content: "Statement: People with a recent brain injury cannot take part.\nLine: Stroke within the last 6 months"
  - role: assistant
    content: '{"answer": "6", "question": "Within how many months is a stroke relevant?", "wrong": "2", "also_wrong": "40"}'
  - role: user
    content: "Statement: Few patients had side effects.\nLine: Total: 5/40 (12.50%)"
  - role: assistant
    content: '{"answer": "12.50", "question": "What percentage had an adverse event in total?", "wrong": "2.50", "also_wrong": "30"}'
  - role: user
    content: "Statement: $text\nLine: $evidence"
