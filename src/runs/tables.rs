//! A run's CSV files. They hold only numbers, and count epochs and members from 1.

use super::Finished;
use crate::{Epoch, History, Members};

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

pub fn history(history: &History) -> String {
    let row = |(number, Epoch { training, validation, rate, penalty }): (usize, &Epoch)| {
        let [loss, accuracy] =
            [validation.map(|fitness| fitness.loss), validation.map(|fitness| fitness.accuracy)].map(cell);
        format!(
            "{number},{},{},{},{loss},{accuracy},{rate}\n",
            training.loss,
            cell(*penalty),
            training.accuracy
        )
    };
    let rows: String = (1..).zip(&history.epochs).map(row).collect();
    format!("epoch,loss,penalty,accuracy,validation_loss,validation_accuracy,rate\n{rows}")
}

pub fn member(Finished { evaluation, seconds, .. }: &Finished, index: usize) -> String {
    let History { epochs, kept } = &evaluation.histories[index];
    let (accuracy, seconds, kept) =
        (evaluation.members.alone[index], cell(seconds[index]), cell(kept.map(|kept| kept + 1)));
    format!("test_accuracy,seconds,best_epoch,epochs\n{accuracy},{seconds},{kept},{}\n", epochs.len())
}

pub fn ensemble(members: &Members) -> String {
    let row = |(size, accuracy)| format!("{size},{accuracy},{}\n", cell(members.mean_similarity(size)));
    format!(
        "members,test_accuracy,mean_similarity\n{}",
        (1..).zip(&members.together).map(row).collect::<String>()
    )
}
