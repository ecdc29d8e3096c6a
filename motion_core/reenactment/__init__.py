"""A recurrent model of one actor, after Kappel et al. (HF-NHMT, CVPR 2021)."""
