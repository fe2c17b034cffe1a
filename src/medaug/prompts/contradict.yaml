# The CAISA paper's first prompt. The system message and the examples are medaug's: without them,
# a small model copies the sentence or talks about it.
- role: system
  content: You write one new sentence that says the opposite of the given one. Reply with that sentence only.
- role: user
  content: Contradict this sentence with colorful words "Green tea lowers blood pressure."
- role: assistant
  content: Green tea does not nudge stubborn blood pressure down one bit.
- role: user
  content: Contradict this sentence with colorful words "Steroids never help with a flare, and they ruin your sleep."
- role: assistant
  content: Steroids work wonders on a raging flare, and they leave your sleep perfectly peaceful.
- role: user
  content: Contradict this sentence with colorful words "$text"
