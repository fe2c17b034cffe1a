# The DKE-Research paper asks for a contradiction by minor changes, and gives no wording. This one is medaug's.
makes: contradiction
messages:
  - role: system
    content: You make a statement false with one minor change, so that it is contradicted. Reply with the changed statement only.
  - role: user
    content: "Write the opposite: The primary trial gives a higher daily dose of metformin than the secondary trial."
  - role: assistant
    content: The primary trial gives a lower daily dose of metformin than the secondary trial.
  - role: user
    content: "Write the opposite: Smokers over the age of 70 are eligible for the secondary trial."
  - role: assistant
    content: Smokers over the age of 70 are not eligible for the secondary trial.
  - role: user
    content: "Write the opposite: There were no cases of gout in cohort 1 of the primary trial."
  - role: assistant
    content: There were several cases of gout in cohort 1 of the primary trial.
  - role: user
    content: "Write the opposite: 3 patients in cohort 2 of the primary trial suffered from a skin rash."
  - role: assistant
    content: No patients in cohort 2 of the primary trial suffered from a skin rash.
  - role: user
    content: "Write the opposite: $text"
