# A cheaper learner for PPC's pair-against-rest models (Section 5.6.1.1).
name: beyond-rest-learner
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
  deduplicate: true
  drop_constant: true
  max_rows: 450
  rows_per_class: 20
splits: {repeats: 5, copies: apart}
search_ties: first
learners:
  svm: {kind: svm, params: {standardize: true}, search: svm121}
  rf: {kind: forest}
reductions:
  - wlw
  - ppc
  - {name: ppc-tree-rest, kind: ppc, rest_learner: c45}
  - {name: ppc-small-forest-rest, kind: ppc, rest_learner: {kind: forest, params: {n_estimators: 20}}}
selection: [shared]
ties: random
