//! The flags of the commands that train, and what they come to together with a settings file.

use std::path::PathBuf;

use clap::Args;
use serilab::files::{self, Destination};
use serilab::settings::Settings;
use serilab::{Estimate, Model, Recipe, Result};

use crate::options::{Common, setting};

#[derive(Args)]
pub struct Training {
    /// The method; `serilab models` lists them [default: auto, or lite-diverse for `ensemble`]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// A setting of the method; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// A YAML file of settings, which flags override
    #[arg(long, visible_alias = "config", value_name = "FILE")]
    settings: Option<PathBuf>,
    /// A saved network of the same training cases to add a member to; may be repeated
    #[arg(long, value_name = "MODEL")]
    from: Vec<PathBuf>,
    /// Where an unfinished network is kept for resuming [default: in your cache folder]
    #[arg(long, value_name = "FOLDER")]
    checkpoints: Option<PathBuf>,
}

pub struct Order {
    pub recipe: Recipe,
    pub earlier: Vec<Model>,
    /// With the seed and the device settled.
    pub common: Common,
    /// What the settings file says, except that `from` is settled.
    pub file: Settings,
    pub checkpoints: Option<PathBuf>,
}

impl Training {
    /// Flags win over the file, which wins over the earlier models. All is checked here, so that a typing
    /// mistake is reported before any data is read.
    pub fn order(&self, common: &Common, usual_method: &str) -> Result<Order> {
        let mut file = self.settings.as_deref().map(Settings::read).transpose()?.unwrap_or_default();
        if !self.from.is_empty() {
            file.from.clone_from(&self.from);
        }
        let earlier = file.from.iter().map(|path| files::model(path)).collect::<Result<Vec<_>>>()?;
        let inherited =
            Recipe::adding_to(earlier.iter().map(Model::card)).unwrap_or(Recipe::new(usual_method));
        let method = self.model.clone().or(file.model.clone()).unwrap_or(inherited.method.clone());
        let recipe = file.apply(inherited.with_method(&method))?;
        let recipe =
            self.set.iter().fold(recipe, |recipe, (key, value)| recipe.set(key, value)).complete()?;
        let mut common = common.clone();
        common.seed = common.seed.or(file.seed).or(earlier.first().map(|model| model.card().seed));
        common.device = common.device.or(file.device);
        Ok(Order { recipe, earlier, common, file, checkpoints: self.checkpoints.clone() })
    }
}

impl Order {
    /// For `fits` times the training cases, and only the members that are new.
    pub fn estimate(&self, fits: usize) -> Estimate {
        let earlier: usize = self.earlier.iter().map(|model| model.card().recipe.members()).sum();
        Estimate {
            recipe: self.recipe.clone().set("members", self.recipe.members().saturating_sub(earlier).max(1)),
            fits,
        }
    }
}

#[derive(Args)]
pub struct SaveSettings {
    /// Writes a YAML file of all settings, with which --settings repeats this run
    #[arg(long, value_name = "FILE")]
    save_settings: Option<PathBuf>,
}

impl SaveSettings {
    pub fn write(&self, order: &Order, folds: Option<u32>, inputs: &[&std::path::Path]) -> Result<()> {
        let Some(path) = &self.save_settings else { return Ok(()) };
        let mut settings = Settings::of(&order.recipe, order.common.seed());
        (settings.folds, settings.from) = (folds, order.file.from.clone());
        Destination::new(path, inputs)?.write(settings.to_yaml().as_bytes())
    }
}
