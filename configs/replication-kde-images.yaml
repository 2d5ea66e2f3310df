# kde-images.yaml on the fresh sets that are made from images, and three more such sets that had no
# part in choosing kde-tuned. leaves-texture is left out, since it has the leaves of leaves-margin.
name: replication-kde-images
datasets: [public:leaf, public:leaves-margin, public:libras, public:mfeat-fourier, public:semeion,
  public:texture]
fallback: [builtin:digits]
prepare:
  columns: plain
  impute: after-split
  deduplicate: true    # so that no test row has a copy among the training rows
  drop_constant: true
  max_rows: 900
splits: {repeats: 1, copies: together}
search_ties: first
learners:    # the SVMs and logistic regression standardise their columns
  linear-svm: {kind: svm, params: {standardize: true, kernel: linear}, calibration: as-needed}
  logistic: {kind: logistic, params: {standardize: true}}
  bayes: {kind: sklearn.naive_bayes.GaussianNB}
  j48: {kind: c45}
  rf: {kind: forest}
  svm:
    kind: svm
    params: {standardize: true}
    calibration: as-needed    # votes read the margins; dcs and drcw get Platt's probabilities
    search: {C: [1, 8, 64], gamma: [0.001953125, 0.015625, 0.125]}
reductions: [kde-tuned, vpc, nest, dcs, drcw]
selection: [shared-sub]    # judges the binary models alone, so all reductions get the same ones
ties: random
metrics: [accuracy]
