# Section 5.5.4 of Reid (2010): PPC against a forest on regression sets cut into 2 to 13 classes.
name: chapter5-classes
datasets:
  - thesis:autoMpg
  - thesis:cholesterol
  - thesis:cleveland
  - thesis:housing
  - thesis:meta
  - thesis:pbc
  - thesis:quake
  - thesis:sensory
  - thesis:strike
fallback: [builtin:digits, builtin:led]    # neighbouring digits share a bin
prepare:
  columns: plain
  min_class_rows: 20      # a number of bins that leaves fewer is skipped
  impute: before-split    # as the thesis did, though this sees the test rows
  drop_constant: true
  max_rows: 450
  rows_per_class: 20
splits: {repeats: 10, copies: apart}
learners:
  rf: {kind: forest, params: {n_estimators: 100}}
reductions: [multi, ppc]
ties: random
metrics: [accuracy]
sweep:
  prepare.bins: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]
