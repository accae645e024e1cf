//! Finding a few records in packets, for a gateway that joins several worlds' packets into one stream.

use super::{NOBODY, Put, Take, control, flag, put_time};
use crate::base::DecodeErrorKind;
use crate::wire::Input;

/// How far a world's ticks and milliseconds have gone on, or have come in all.
#[derive(Clone, Copy, Default)]
pub(crate) struct PacketTime {
    pub ticks: u64,
    pub millis: u64,
}

/// The records of a packet, less its Time.
pub(crate) struct Records<'a> {
    pub time: Option<PacketTime>,
    pub bytes: &'a [u8],
}

/// A record that says how a client's call has ended.
pub(crate) struct Verdict<'a> {
    /// Only an ask has one.
    pub token: Option<u32>,
    pub record: &'a [u8],
}

impl<'a> Records<'a> {
    /// The first packet of `stream` and the count of its bytes, if all of it is there.
    pub fn first_of(stream: &'a [u8]) -> Option<(Self, usize)> {
        let mut input = Input::new(stream);
        let bytes = input.delimited().ok()?.rest();
        let records = Self::with_time(bytes).unwrap_or(Self { time: None, bytes });
        Some((records, stream.len() - input.len()))
    }

    fn with_time(bytes: &'a [u8]) -> Option<Self> {
        let mut input = Input::new(bytes.strip_prefix(&[NOBODY.0 as u8, control::TIME])?);
        let mut contents = input.delimited().ok()?;
        let ticks = contents.varint().ok()?;
        let millis = contents.varint().ok()?;
        Some(Self { time: Some(PacketTime { ticks, millis }), bytes: input.rest() })
    }

    pub fn is_name_table(&self) -> bool {
        self.bytes.starts_with(&[NOBODY.0 as u8, control::NAMES])
    }

    /// Its answers and refusals.
    pub fn verdicts(&self) -> Vec<Verdict<'a>> {
        let mut verdicts = Vec::new();
        let mut input = Input::new(self.bytes);
        while !input.is_empty() {
            let rest = &self.bytes[self.bytes.len() - input.len()..];
            let Ok((kind, mut contents)) = read_record(&mut input) else { break };
            let record = &rest[..rest.len() - input.len()];
            if kind == control::ANSWER {
                let token = contents.number().ok().map(|token| token as u32);
                verdicts.push(Verdict { token, record });
            } else if kind == control::REFUSED {
                verdicts.push(Verdict { token: None, record });
            }
        }
        verdicts
    }

    /// Appends it as a packet.
    pub fn write(&self, stream: &mut Vec<u8>) {
        let mut time = Vec::new();
        if let Some(PacketTime { ticks, millis }) = self.time {
            put_time(ticks, millis, &mut time);
        }
        stream.put_number(time.len() + self.bytes.len());
        stream.extend_from_slice(&time);
        stream.extend_from_slice(self.bytes);
    }
}

/// Appends the packet on which a client forgets all its entities.
pub(crate) fn put_reset_packet(stream: &mut Vec<u8>) {
    let mut record = Vec::new();
    record.put_control(NOBODY, control::RESET, None, &[]);
    stream.put_delimited(&record);
}

/// Appends the packet which says that nobody knows how the ask with this token has ended.
pub(crate) fn put_unknown_outcome_packet(token: u32, stream: &mut Vec<u8>) {
    let mut record = Vec::new();
    let reason = super::RefusalReason::Failed as u8;
    record.put_control(NOBODY, control::REFUSED, Some(token as usize), &[reason]);
    stream.put_delimited(&record);
}

/// Returns a control record's kind and contents, or an update's flags and nothing.
fn read_record<'a>(input: &mut Input<'a>) -> Result<(u8, Input<'a>), DecodeErrorKind> {
    input.entity()?;
    let [kind] = input.array()?;
    if kind >= control::ENTER {
        return Ok((kind, input.delimited()?));
    }
    for (bit, count) in [(flag::STEP_XZ, 2), (flag::STEP_Y, 1), (flag::POSITION, 3)] {
        if kind & bit != 0 {
            for _ in 0..count {
                input.number()?;
            }
        }
    }
    for bit in flag::ANGLES {
        if kind & bit != 0 {
            input.array::<1>()?;
        }
    }
    if kind & flag::PROPERTIES != 0 {
        while input.number()? != 0 {
            let len = input.number()? / 2;
            input.take(len)?;
        }
    }
    Ok((kind, Input::new(&[])))
}
