# Standardising each pair's own rows, against the whole problem once (Section 4.5.1).
# One-against-all is left out, since each of its subproblems has all the rows.
name: beyond-standardising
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
  once: {kind: svm, params: {standardize: true}, search: &grid {C: [1, 32], gamma: [0.0078125, 0.125]}}
  each: {kind: standardised_svc.StandardisedSVC, search: *grid}
reductions: [all-pairs]
selection: [shared]
ties: random
