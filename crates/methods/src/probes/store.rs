//! Probes as tensors.

use serilab_core::{Error, Result, Tensors};
use serilab_kernels::probes::{Measure, Probe};

/// Channels, values, difference, dilation, the kind of measure, and three numbers that describe it.
const COLUMNS: usize = 8;

pub fn save(probes: &[Probe], tensors: &mut Tensors) {
    let (mut table, mut channels, mut values) = (Vec::new(), Vec::new(), Vec::new());
    for probe in probes {
        table.extend([
            probe.channels.len() as u32,
            probe.values.len() as u32,
            probe.difference.into(),
            probe.dilation,
        ]);
        table.extend(match probe.measure {
            Measure::Triple { index, trimmed, multi } => [0, index, trimmed.into(), multi.into()],
            Measure::Contest => [1, 0, 0, 0],
            Measure::Shapelets { scaled } => [2, scaled.into(), 0, 0],
            Measure::Words => [3, 0, 0, 0],
        });
        channels.extend_from_slice(&probe.channels);
        values.extend_from_slice(&probe.values);
    }
    tensors.put_shaped("probes.table", &[probes.len(), COLUMNS], table);
    tensors.put("probes.channels", channels);
    tensors.put("probes.values", values);
}

pub fn load(tensors: &mut Tensors, all_channels: usize) -> Result<Vec<Probe>> {
    let table: Vec<u32> = tensors.take("probes.table")?;
    let (channels, values): (Vec<u32>, Vec<f32>) =
        (tensors.take("probes.channels")?, tensors.take_finite("probes.values")?);
    let (mut channels, mut values) = (&channels[..], &values[..]);
    let probe = |row: &[u32]| {
        let &[channel_count, value_count, difference, dilation, kind, a, b, c] = row else { return None };
        let probe = Probe {
            channels: channels.split_off(..channel_count as usize)?.to_vec(),
            difference: difference > 0,
            dilation,
            measure: match kind {
                0 => Measure::Triple { index: a, trimmed: b > 0, multi: c > 0 },
                1 => Measure::Contest,
                2 => Measure::Shapelets { scaled: a > 0 },
                3 => Measure::Words,
                _ => return None,
            },
            values: values.split_off(..value_count as usize)?.to_vec(),
        };
        probe.is_possible(all_channels).then_some(probe)
    };
    let probes = table.chunks(COLUMNS).map(probe).collect::<Option<Vec<Probe>>>();
    probes.filter(|probes| !probes.is_empty()).ok_or_else(|| Error::damaged("a filter is impossible"))
}
