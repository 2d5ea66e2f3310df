# Section 5.5.1 of Reid (2010): forests on 450 to 900 rows of the ten largest data sets.
name: chapter5-learning-curves
datasets:
  - {path: thesis:dj30-1985-2003, prepare: {max_classes: 20}}
  - thesis:halloffame
  - thesis:hypothyroid
  - {path: thesis:letter, prepare: {max_classes: 18}}
  - thesis:mfeat-morphological
  - thesis:optdigits
  - thesis:page-blocks
  - thesis:segment
  - thesis:vowel
  - thesis:waveform
fallback: [builtin:digits, builtin:waveform, builtin:led]
prepare:
  columns: plain
  min_class_rows: 21
  impute: before-split    # as the thesis did, though this sees the test rows
  deduplicate: true
  drop_constant: true
  rows_per_class: 20
splits: {repeats: 10, copies: apart}
learners:
  rf: {kind: forest, params: {n_estimators: 100}}
reductions:
  - multi
  - vpc
  - {kind: ht, params: {tolerance: 0.001}}    # stops where Weka's does
  - wlw
  - ppc
ties: random
metrics: [accuracy]
sweep:
  prepare.max_rows: [450, 570, 680, 790, 900]
