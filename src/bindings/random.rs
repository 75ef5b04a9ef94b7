use super::arguments::RandomState;
use crate::kernels::random::Alea;
use crate::ops::random;
use crate::tensor::{DType, Shape, Tensor};

exports! {
    deferred fn random_uniform(shape: Shape, low: f64, high: f64, dtype: DType, state: RandomState) -> Tensor {
        random::uniform(&shape, low, high, dtype, Alea::new(&state))
    }
    deferred fn random_normal(shape: Shape, mean: f64, deviation: f64, truncated: bool, dtype: DType, state: RandomState) -> Tensor {
        random::normal(&shape, mean, deviation, truncated, dtype, Alea::new(&state))
    }
    deferred fn random_gamma(shape: Shape, alpha: f64, rate: f64, dtype: DType, first: RandomState, second: RandomState) -> Tensor {
        random::gamma(&shape, alpha, rate, dtype, [Alea::new(&first), Alea::new(&second)])
    }
    fallible fn multinomial(weights: Tensor, samples: usize, state: RandomState) -> Tensor {
        random::multinomial(&weights, samples, Alea::new(&state))
    }
}
