# Random codes under other losses (Section 4.5.1), on the replication's 39 families. The decoders
# read 2p - 1, on which the hinge loss ranks the classes as the linear loss does.
name: beyond-code-losses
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
  svm:
    kind: svm
    search:
      C: [1, 8, 64, 512]
      gamma: [0.001953125, 0.0078125, 0.03125, 0.125, 0.5]
reductions:
  - {name: dense-squared, kind: ecoc-dense, params: {loss: squared}}
  - {name: dense-hamming, kind: ecoc-dense, params: {decoding: hamming}}
  - {name: dense-linear, kind: ecoc-dense, params: {loss: linear}}
  - {name: dense-exponential, kind: ecoc-dense, params: {loss: exponential}}
  - {name: dense-weighted, kind: ecoc-dense, params: {decoding: loss-weighted}}
  - {name: sparse-squared, kind: ecoc-sparse, params: {loss: squared}}
  - {name: sparse-hamming, kind: ecoc-sparse, params: {decoding: hamming}}
  - {name: sparse-linear, kind: ecoc-sparse, params: {loss: linear}}
  - {name: sparse-exponential, kind: ecoc-sparse, params: {loss: exponential}}
  - {name: sparse-weighted, kind: ecoc-sparse, params: {decoding: loss-weighted}}
selection: [shared, independent]
ties: random
metrics: [accuracy, rectified_brier]
