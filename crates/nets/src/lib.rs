//! Neural networks on burn, and the one loop that trains them on any device.

mod architectures;
mod conventions;
mod ensemble;
mod graph;
mod lite;
mod network;
mod ops;
mod processor;
mod training;

use serilab_core::{Method, WorkKind};
use serilab_methods::networks;

use architectures::Architecture;
use ensemble::Ensemble;

macro_rules! method {
    ($spec:ident, $architecture:ident) => {
        Method {
            spec: &networks::$spec,
            fit: |params, train, job| {
                Box::pin(training::fit(Architecture::$architecture, params, train, job))
            },
            load: |params, tensors, channels, classes| {
                Ok(Box::new(Ensemble::load(
                    Architecture::$architecture,
                    params,
                    tensors,
                    [channels, classes],
                )?))
            },
            work: &[
                WorkKind::of::<training::Course>(),
                WorkKind::of::<training::Reference>(),
                WorkKind::of::<Ensemble>(),
            ],
        }
    };
}

pub const METHODS: [Method; networks::SPECS.len()] = [
    method!(CNN, Cnn),
    method!(LSTM, Lstm),
    method!(CNN_LSTM, CnnLstm),
    method!(TRANSFORMER, Transformer),
    method!(RESNET, ResNet),
    method!(INCEPTION_TIME, Inception),
    method!(LITE, Lite),
    method!(LITE_DIVERSE, Lite),
];
