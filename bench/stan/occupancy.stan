// Presence is summed out. Sites with a sighting make two plain logistic regressions.
data {
  int sites, visits;
  array[sites, visits] int y;
  vector[sites] forest, height;
  matrix[sites, visits] wind;
}
transformed data {
  array[sites] int sightings;
  int S = 0;
  for (i in 1:sites) {
    sightings[i] = sum(y[i]);
    S += sightings[i] > 0;
  }
  array[sites] int order = sort_indices_desc(sightings);
  matrix[sites, 3] X = append_col(rep_vector(1, sites), append_col(forest, height));
  matrix[S, 3] X_seen = X[order[1:S]];
  matrix[sites - S, 3] X_unseen = X[order[S + 1:sites]];
  array[S * visits] int y_seen = to_array_1d(y[order[1:S]]);
  matrix[S * visits, 1] wind_seen = to_matrix(to_vector(wind[order[1:S]]'));
  matrix[sites - S, visits] wind_unseen = wind[order[S + 1:sites]];
  vector[visits] ones = rep_vector(1, visits);
}
parameters {
  vector[3] beta;
  vector[2] alpha;
}
model {
  vector[sites - S] odds = X_unseen * beta;
  vector[sites - S] missed = log1p_exp(alpha[1] + alpha[2] * wind_unseen) * ones;
  target += sum(log1p_exp(odds - missed)) - sum(log1p_exp(odds));
  1 ~ bernoulli_logit_glm(X_seen, 0, beta);
  y_seen ~ bernoulli_logit_glm(wind_seen, alpha[1], alpha[2:2]);
  beta ~ normal(0, sqrt(10));
  alpha ~ normal(0, sqrt(10));
}
