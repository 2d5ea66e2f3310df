# The KDE method of Santhanam et al. among its rivals, over the forest and the SVM.
name: kde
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
splits: {repeats: 5, copies: apart}
search_ties: first
learners:
  rf: {kind: forest}
  svm:
    kind: svm
    params: {standardize: true}
    search:
      C: [0.25, 2, 16, 128, 1024]
      gamma: [0.00048828125, 0.00390625, 0.03125, 0.25, 2]
reductions: [kde, kde-global, kde-tuned, vpc, wv, ht, wlw, ppc, ddag, lvpc, nd, btc, nest, dcs,
  drcw, ova, ecoc-dense, ecoc-sparse, ecoc-minimal]
selection: [shared]
