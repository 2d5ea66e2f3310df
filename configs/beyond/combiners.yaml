# The thesis's own lasso (Section 3.3.2), one ridge penalty for all classes, and weights of at least 0.
# Run chapter3 first, and its library's predictions are reused.
name: beyond-combiners
kind: stacking
seed: 0
datasets:
  - thesis:balance-scale
  - thesis:glass
  - {path: thesis:letter, prepare: {max_rows: 4000}}
  - thesis:mfeat-morphological
  - thesis:optdigits
  - thesis:sat-image
  - thesis:segment
  - thesis:vehicle
  - thesis:waveform
  - thesis:yeast
fallback: [builtin:digits, builtin:wine, builtin:iris, builtin:diabetes, builtin:waveform,
  builtin:balance-scale, builtin:synthetic-control, builtin:led]
prepare: {columns: plain}
splits: {copies: apart}
library_from: ../chapter3.yaml
combiners: [select-best, sg-ridge, sg-lasso, sg-lars, sg-shared, sg-nonnegative]
ties: random
metrics: [accuracy, rectified_brier]
