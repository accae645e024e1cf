use fastrand::Rng;

use super::*;

const TICK: Duration = Duration::from_millis(50);

fn flushed(link: &mut Link, now: Duration) -> Vec<Bytes> {
    let is_needed = link.needs_flush(now);
    let mut datagrams = Vec::new();
    link.flush(now, |datagram| datagrams.push(datagram));
    assert_eq!(is_needed, !datagrams.is_empty());
    assert!(!link.needs_flush(now));
    for datagram in &datagrams {
        assert!(datagram.len() < 256 * 1024);
        assert_eq!(Link::sender_of(datagram), Some(link.me));
    }
    datagrams
}

/// Flushes one end into the other, and counts the datagrams.
fn pass(from: &mut Link, to: &mut Link, now: Duration) -> usize {
    let datagrams = flushed(from, now);
    for datagram in &datagrams {
        to.receive(datagram.clone(), now);
    }
    datagrams.len()
}

fn random_message(random: &mut Rng) -> Vec<u8> {
    let length = match random.u32(..200) {
        0 => random.usize(..3 * MAX_DATAGRAM),
        // Leaves from no room to just enough for the next length.
        1 => MAX_DATAGRAM - HEADER - LENGTH_PREFIX - random.usize(..6),
        _ => random.usize(..40),
    };
    let mut message = random.u64(..).to_le_bytes()[..7].repeat(length / 7 + 1);
    message.truncate(length);
    message
}

#[test]
fn messages_arrive_once_and_in_order_under_loss_repeats_and_reordering() {
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let loss = random.f64() * 0.5;
        let longest_delay = random.u32(1..20);
        let outage = 50..random.u32(50..250);
        let mut links = [Link::new(0), Link::new(1)];
        let mut expected = [VecDeque::new(), VecDeque::new()];
        let mut travelling: Vec<(u32, usize, Bytes)> = Vec::new();
        let mut step = 0;
        while step < 300 || !links.iter().all(Link::is_settled) {
            step += 1;
            assert!(step < 20_000, "seed {seed} never settles");
            let now = TICK * step;
            for (from, to) in [(0, 1), (1, 0)] {
                while step < 300 && random.u32(..3) > 0 {
                    let message = random_message(&mut random);
                    links[from].push(&message).unwrap();
                    expected[to].push_back(message);
                }
                for datagram in flushed(&mut links[from], now) {
                    for _ in 0..random.u32(1..=2) {
                        if random.f64() >= loss && !outage.contains(&step) {
                            let due = step + random.u32(..longest_delay);
                            travelling.push((due, to, datagram.clone()));
                        }
                    }
                }
            }
            random.shuffle(&mut travelling);
            for (_, to, datagram) in travelling.extract_if(.., |(due, ..)| *due <= step) {
                links[to].receive(datagram, now);
                while let Some(message) = links[to].next_message() {
                    assert!(message == expected[to].pop_front().unwrap(), "seed {seed}");
                }
            }
        }
        assert!(expected.iter().all(VecDeque::is_empty), "seed {seed}");
    }
}

#[test]
fn small_messages_share_a_datagram_and_a_reply_carries_the_acknowledgement() {
    let mut near = Link::new(1);
    let mut far = Link::new(2);
    for _ in 0..1000 {
        near.push(b"call").unwrap();
    }
    assert_eq!(near.backlog(), 8000);
    assert_eq!(pass(&mut near, &mut far, TICK), 1);
    far.push(b"answer").unwrap();
    assert_eq!(pass(&mut far, &mut near, TICK), 1);
    assert_eq!(near.backlog(), 0);
    assert_eq!(pass(&mut near, &mut far, TICK), 1);
    assert!(near.is_settled() && far.is_settled());
    assert_eq!(pass(&mut far, &mut near, TICK * 1000), 0);
}

#[test]
fn only_the_missing_piece_is_sent_again_and_without_a_wait() {
    let mut near = Link::new(1);
    let mut far = Link::new(2);
    near.push(b"lost").unwrap();
    let lost = flushed(&mut near, TICK);
    near.push(b"next").unwrap();
    pass(&mut near, &mut far, TICK);
    assert_eq!(far.next_message(), None);
    pass(&mut far, &mut near, TICK);
    assert_eq!(flushed(&mut near, TICK), lost);
}

#[test]
fn silence_fills_the_window_and_then_costs_one_piece_a_second() {
    let mut link = Link::new(1);
    let mut sent = 0;
    for _ in 0..1000 {
        link.push(b"call").unwrap();
        sent += flushed(&mut link, Duration::ZERO).len();
    }
    assert_eq!(sent, WINDOW_PIECES);
    let mut resent_at = Vec::new();
    for step in 0..80 {
        for _ in flushed(&mut link, TICK * step) {
            resent_at.push((TICK * step).as_millis());
        }
    }
    assert_eq!(resent_at, [200, 600, 1400, 2400, 3400]);
}

#[test]
fn the_longest_message_crosses_a_window_at_a_time() {
    let mut near = Link::new(1);
    let mut far = Link::new(2);
    let message = b"0123456".repeat(MAX_MESSAGE / 7 + 1);
    assert_eq!(near.push(&message[..=MAX_MESSAGE]), Err(MessageTooLong));
    near.push(&message[..MAX_MESSAGE]).unwrap();
    while !near.is_settled() {
        assert_eq!(far.next_message(), None);
        assert!((1..=WINDOW_BYTES / MAX_DATAGRAM + 1).contains(&pass(&mut near, &mut far, TICK)));
        pass(&mut far, &mut near, TICK);
    }
    assert!(far.next_message().unwrap() == message[..MAX_MESSAGE]);
}

#[test]
fn damaged_datagrams_cause_no_panic_and_hold_little_memory() {
    let mut random = Rng::with_seed(1);
    let mut broken = 0;
    for _ in 0..300 {
        let mut near = Link::new(1);
        let mut far = Link::new(2);
        for _ in 0..30 {
            near.push(&vec![0xff; random.usize(..9)]).unwrap();
            for datagram in flushed(&mut near, TICK) {
                assert_eq!(Link::sender_of(&datagram[..random.usize(..datagram.len())]), None);
                let mut damaged = datagram.to_vec();
                let start = random.usize(..damaged.len());
                let end = damaged.len().min(start + random.usize(1..10));
                damaged[start..end].fill([0xff, random.u8(..)][random.usize(..2)]);
                far.receive(damaged.into(), TICK);
            }
            while far.next_message().is_some() {}
            assert!(far.incoming.early.len() < WINDOW_PIECES);
            far.push(b"answer").unwrap();
            pass(&mut far, &mut near, TICK);
        }
        broken += usize::from(far.is_broken());
    }
    assert!(broken > 0);
}
