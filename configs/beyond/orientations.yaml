# PPC with each pair fitted both ways round (Section 5.4.3), on the replication's 39 families. The
# SVM and logistic regression are symmetric, so they would not change.
name: beyond-orientations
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
splits: {repeats: 5, copies: together}
learners:
  j48: {kind: c45}
  knn: {kind: knn}
  rf: {kind: forest}
reductions:
  - ppc
  - {name: ppc-both, kind: ppc, params: {both_orientations: true}}
ties: random
metrics: [accuracy, rectified_brier]
