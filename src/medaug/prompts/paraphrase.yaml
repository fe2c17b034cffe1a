# The DKE-Research paper asks for a paraphrase and gives no wording. This one, and its examples, are medaug's.
makes: paraphrase
messages:
  - role: system
    content: You paraphrase a statement in other words. Keep its meaning, and every number, name and negation. Reply with the paraphrase only.
  - role: user
    content: "Paraphrase: 3 patients in cohort 2 of the primary trial suffered from a skin rash."
  - role: assistant
    content: In the primary trial, a skin rash affected 3 patients from cohort 2.
  - role: user
    content: "Paraphrase: Smokers over the age of 70 cannot take part in the secondary trial."
  - role: assistant
    content: The secondary trial does not accept people who smoke and are older than 70.
  - role: user
    content: "Paraphrase: The primary trial gives a higher daily dose of metformin than the secondary trial."
  - role: assistant
    content: The amount of metformin administered each day is larger in the primary trial than in the secondary trial.
  - role: user
    content: "Paraphrase: $text"
