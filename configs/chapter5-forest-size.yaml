# Section 5.5.2 of Reid (2010): the five methods over forests of 10 to 1000 trees.
name: chapter5-forest-size
datasets:
  - thesis:anneal
  - thesis:arrhythmia
  - thesis:authorship
  - thesis:autos
  - thesis:cars
  - thesis:collins
  - {path: thesis:dj30-1985-2003, prepare: {max_classes: 20, subsample_rows: 200}}
  - thesis:ecoli
  - thesis:eucalyptus
  - thesis:halloffame
  - thesis:hypothyroid
  - {path: thesis:letter, prepare: {max_classes: 18, subsample_rows: 204}}
  - thesis:mfeat-morphological
  - thesis:optdigits
  - thesis:page-blocks
  - thesis:segment
  - thesis:synthetic-control
  - thesis:vehicle
  - thesis:vowel
  - thesis:waveform
fallback: [builtin:digits, builtin:wine, builtin:iris, builtin:diabetes, builtin:waveform,
  builtin:balance-scale, builtin:synthetic-control, builtin:led]
prepare:
  columns: plain
  min_class_rows: 21
  impute: before-split    # as the thesis did, though this sees the test rows
  deduplicate: true
  drop_constant: true
  max_rows: 450
  rows_per_class: 20
splits: {repeats: 10, copies: apart}
learners:
  rf: {kind: forest}
reductions:
  - multi
  - vpc
  - {kind: ht, params: {tolerance: 0.001}}    # stops where Weka's does
  - wlw
  - ppc
ties: random
metrics: [accuracy]
sweep:
  learners.rf.params.n_estimators: [10, 50, 100, 200, 500, 1000]
