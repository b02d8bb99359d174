data {
  int T;
  vector[T] y;
  real sigma1;
}
parameters {
  real mu;
  real<lower=0> alpha0;
  real<lower=0, upper=1> alpha1;
  real<lower=0, upper=1 - alpha1> beta1;
}
model {
  vector[T - 1] news = alpha0 + alpha1 * square(head(y, T - 1) - mu);
  vector[T] v;
  v[1] = square(sigma1);
  for (t in 1:T - 1) v[t + 1] = fma(beta1, v[t], news[t]);
  y ~ normal(mu, sqrt(v));
}
