# Shared against independent selection with up to ten times the thesis's rows.
name: beyond-more-rows
datasets:    # those of chapter 4 with more than 1,300 rows
  - thesis:halloffame
  - thesis:hypothyroid
  - {path: thesis:letter, prepare: {max_classes: 18}}
  - thesis:mfeat-morphological
  - thesis:optdigits
  - thesis:page-blocks
  - thesis:segment
  - thesis:waveform
fallback: [builtin:digits, builtin:waveform, builtin:led]
prepare: {columns: plain, min_class_rows: 21, deduplicate: true, drop_constant: true, rows_per_class: 20}
splits: {repeats: 3, copies: apart}
learners:
  svm: {kind: svm, params: {standardize: true}, search: svm121}
reductions: [all-pairs]
selection: [shared, independent]
ties: random
sweep:
  prepare.max_rows: [450, 4500]
  search_ties: [first, brier]
