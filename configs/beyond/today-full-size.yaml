# today.yaml on all the rows of its 17 sets of over 1,000 rows. To save time there is one split, the
# SVM's grid is smaller, and PPC runs over forests and trees only.
name: beyond-today-full-size
datasets: [public:abalone, public:artificial-characters, public:car-evaluation,
  public:cardiotocography, public:cnae-9, public:contraceptive, public:king-rook-king,
  public:nursery, public:pendigits, public:semeion, public:splice, public:student-evaluation,
  public:texture, public:theorem-proving, public:volcanoes, public:wall-robot,
  public:wine-quality-red]
fallback: [builtin:digits, builtin:waveform, builtin:led]
prepare:
  columns: auto
  min_class_rows: 21
  impute: after-split
  deduplicate: true    # so that no test row has a copy among the training rows
  drop_constant: true
splits: {repeats: 1, copies: together}
learners:
  boosting: {kind: boosting, reductions: [multi, ova, vpc, wlw]}
  auto: {kind: auto}
  rf: {kind: forest}
  j48: {kind: c45}
  logistic: {kind: logistic, reductions: [multi, ova, vpc, wlw]}
  svm:
    kind: svm
    search: {C: [8, 64], gamma: [0.0078125, 0.125]}
    cv: 3
    reductions: [vpc, wlw]
reductions: [multi, ova, vpc, wlw, ppc]
selection: [shared]
metrics: [accuracy, rectified_brier]
