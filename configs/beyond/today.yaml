# Does any reduction beat multiclass boosting, or auto? The replication's 39 families at up to 450
# rows, with each learner's default settings.
name: beyond-today
datasets: [public:abalone, public:artificial-characters, public:audiology, public:car-evaluation,
  public:cardiotocography, public:cnae-9, public:contraceptive, public:dermatology, public:dmft,
  public:flags, public:flare, public:grub-damage, public:iris, public:irish, public:king-rook-king,
  public:libras, public:marketing, public:micro-mass, public:new-thyroid, public:nursery,
  public:pendigits, public:primary-tumor, public:reviewer, public:robot-failure, public:seeds,
  public:semeion, public:soybean, public:spectrometer, public:splice, public:student-evaluation,
  public:teaching-assistant, public:texture, public:theorem-proving, public:vertebral-column,
  public:volcanoes, public:wall-robot, public:wholesale, public:wine, public:wine-quality-red]
fallback: [builtin:digits, builtin:wine, builtin:iris, builtin:diabetes, builtin:waveform,
  builtin:balance-scale, builtin:synthetic-control, builtin:led]
prepare:
  columns: auto
  min_class_rows: 21
  impute: after-split
  deduplicate: true    # so that no test row has a copy among the training rows
  drop_constant: true
  max_rows: 450
  rows_per_class: 20
splits: {repeats: 3, copies: together}
learners:
  boosting: {kind: boosting, reductions: [multi, ova]}
  # The same learner. Its K(K - 1) models take most of the study's time, so they get fewer splits.
  boosting-pairs: {kind: boosting, reductions: [vpc, wlw, ppc], repeats: 1}
  auto: {kind: auto}
  rf: {kind: forest}
  j48: {kind: c45}
  logistic: {kind: logistic}
  svm:
    kind: svm
    search:
      C: [1, 8, 64, 512]
      gamma: [0.001953125, 0.0078125, 0.03125, 0.125, 0.5]
    reductions: [ova, vpc, wlw, ppc]
reductions: [multi, ova, vpc, wlw, ppc, nested-dichotomies]
selection: [shared]
metrics: [accuracy, rectified_brier]
