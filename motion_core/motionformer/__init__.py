"""Human MotionFormer (Liu et al., ICLR 2023): one picture and a pose in, that person in that pose out."""
