//! Which worker program a method's requests go to.

use leptos::prelude::*;
use serilab_core::{Device, ErrorKind, Result, wire};
use serilab_engine::{Recipe, Request};

use super::Page;
use super::activity::{Activity, Order, Program};

const GPU_FAILED: &str = "The GPU could not be used after all, so the CPU did the work.";

impl Page {
    /// Asks about the stored files with these keys, under a title, a recipe and a seed. Also returns what to tell the user, if anything.
    pub async fn ask_method<R: Request>(
        self,
        activity: Activity,
        about: (&str, &Recipe, u32),
        request: &R,
        keys: &[String],
    ) -> Result<(R::Reply, Option<String>)> {
        let (reply, note) = self.route(activity, about, (R::NAME, wire::encode(request)), keys).await?;
        Ok((wire::decode(&reply)?, note))
    }

    async fn route(
        self,
        activity: Activity,
        (title, recipe, seed): (&str, &Recipe, u32),
        (name, request): (&str, Vec<u8>),
        keys: &[String],
    ) -> Result<(Vec<u8>, Option<String>)> {
        let (seed, device) = (seed.into(), self.device.get_untracked());
        let host = self.host.get_value();
        let choose = async {
            let program = match device {
                _ if !recipe.is_network() => activity.program(),
                Device::Auto | Device::Gpu if host.has_gpu(device == Device::Gpu).await.is_truthy() => {
                    Program::Gpu
                }
                _ => Program::Nets,
            };
            Ok((program, self.workspace.blobs(keys)?))
        };
        let (program, files) = activity.after(title, choose).await?;
        let ask = |program, device| {
            activity.order(Order { title, program, seed, device }, (name, request.clone()), files.clone())
        };
        match ask(program, device).await {
            // The worker itself carries on when its device is lost, unless that kills it.
            Err(error) if program == Program::Gpu && error.kind == ErrorKind::NoWorker => {
                Ok((ask(Program::Nets, Device::Cpu).await?, Some(GPU_FAILED.to_owned())))
            }
            reply => Ok((reply?, None)),
        }
    }
}
