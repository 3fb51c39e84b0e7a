# Merges against what the people who edited would expect, by oracles that share no code with the document.
aunar_test(merging aunar::core)
