//! Both ends of the worker pool.
//!
//! For each batch a helper receives the name of the work, its shared input, and then tasks, each of
//! which it answers. An empty message ends the batch.

use std::cell::RefCell;
use std::convert::Infallible;

use async_trait::async_trait;
use futures::future::join_all;
use serilab_core::{Batch, Pool, Result};

use crate::{Link, Skills};

pub struct Helpers(pub Vec<Link>);

#[async_trait(?Send)]
impl Pool for Helpers {
    async fn run(&self, batch: Batch<'_>) -> Result<()> {
        let (tasks, deliver) = (RefCell::new(batch.tasks), RefCell::new(batch.deliver));
        let next = || tasks.borrow_mut().next();
        let employ = async |helper: &Link| {
            helper.send(&batch.kind, &[])?;
            helper.send_bytes(&batch.shared, &[])?;
            let mut outcome = Ok(());
            while outcome.is_ok()
                && let Some((index, task)) = next()
            {
                helper.send_bytes(&task, &[])?;
                drop(task);
                let (output, _) = helper.receive_bytes().await?;
                outcome = deliver.borrow_mut()(index, &output);
            }
            helper.send_bytes(&[], &[]).and(outcome)
        };
        join_all(self.0.iter().take(batch.width).map(employ)).await.into_iter().collect()
    }
}

pub async fn help(skills: Skills, lead: Link) -> Result<Infallible> {
    loop {
        let (kind, _) = lead.receive::<String>().await?;
        let runner = (skills.work)(&kind)?.open(&lead.receive_bytes().await?.0)?;
        while let (task, _) = lead.receive_bytes().await?
            && !task.is_empty()
        {
            lead.send_bytes(&runner(&task)?, &[])?;
        }
    }
}
