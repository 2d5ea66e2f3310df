# Ridge stacking over the outputs of four reductions, against each of them.
name: beyond-stacked-reductions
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
learners:
  j48: {kind: c45}
  j48-stack:
    kind: mcc.StackingCClassifier
    reductions: [multi]
    params:
      estimators:
        - {kind: mcc.ReductionClassifier, params: {estimator: {kind: c45}, reduction: multi}}
        - {kind: mcc.ReductionClassifier, params: {estimator: {kind: c45}, reduction: ova}}
        - {kind: mcc.ReductionClassifier, params: {estimator: {kind: c45}, reduction: wlw}}
        - {kind: mcc.ReductionClassifier, params: {estimator: {kind: c45}, reduction: ppc}}
  rf: {kind: forest}
  rf-stack:
    kind: mcc.StackingCClassifier
    reductions: [multi]
    params:
      estimators:
        - {kind: mcc.ReductionClassifier, params: {estimator: {kind: forest}, reduction: multi}}
        - {kind: mcc.ReductionClassifier, params: {estimator: {kind: forest}, reduction: ova}}
        - {kind: mcc.ReductionClassifier, params: {estimator: {kind: forest}, reduction: wlw}}
        - {kind: mcc.ReductionClassifier, params: {estimator: {kind: forest}, reduction: ppc}}
reductions: [multi, ova, wlw, ppc]
ties: random
