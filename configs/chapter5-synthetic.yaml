# Section 5.5.3 of Reid (2010): one tree against PPC on four Gaussians, with and without noise.
name: chapter5-synthetic
datasets: [builtin:synthetic-noiseless, builtin:synthetic-noisy]
prepare: {columns: plain, max_rows: 450}    # each repeat draws afresh from a large pool
splits: {repeats: 100, copies: apart}
learners:
  j48: {kind: c45}
reductions: [multi, ppc]
ties: random
metrics: [accuracy]
