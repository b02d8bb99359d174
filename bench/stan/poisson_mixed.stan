// The effects are well informed, so they are centred, with the intercept as the sites' mean.
data {
  int N, K, sites, years;
  array[N] int count, site, year;
  vector[N] effort;
  matrix[N, K] X;
}
transformed data {
  vector[N] log_effort = log(effort);
}
parameters {
  real alpha;
  vector[K] beta;
  real<lower=0, upper=5> sigma_site, sigma_year;
  vector[sites] site_level;
  vector[years] year_effect;
}
model {
  count ~ poisson_log_glm(X, log_effort + site_level[site] + year_effect[year], beta);
  site_level ~ normal(alpha, sigma_site);
  year_effect ~ normal(0, sigma_year);
  alpha ~ normal(0, 10);
  beta ~ normal(0, 10);
}
generated quantities {
  vector[sites] site_effect = site_level - alpha;
}
