//! Finds the times in a working day when everyone is free to meet.

/// A stretch of time in minutes since midnight. The end is exclusive.
#[derive(Clone, Copy)]
struct Span {
    start: u32,
    end: u32,
}

/// Builds a span from two (hour, minute) pairs.
fn span(start: (u32, u32), end: (u32, u32)) -> Span {
    Span { start: start.0 * 60 + start.1, end: end.0 * 60 + end.1 }
}

/// Formats a span as `HH:MM-HH:MM`.
fn show(s: Span) -> String {
    format!("{:02}:{:02}-{:02}:{:02}", s.start / 60, s.start % 60, s.end / 60, s.end % 60)
}

/// The times when anyone is busy, in order. Bookings that overlap or touch are joined.
fn busy_times(calendars: &[Vec<Span>]) -> Vec<Span> {
    let mut bookings = calendars.concat();
    bookings.sort_by_key(|booking| booking.start);
    let mut merged: Vec<Span> = Vec::new();
    for booking in bookings {
        match merged.last_mut() {
            Some(last) if booking.start <= last.end => last.end = booking.end,
            _ => merged.push(booking),
        }
    }
    merged
}

/// The gaps of at least `minutes` in `day`. `busy` is ordered, disjoint and within the day.
fn free_slots(busy: &[Span], day: Span, minutes: u32) -> Vec<Span> {
    let mut slots = Vec::new();
    let mut cursor = day.start;
    for block in busy {
        if block.start >= cursor + minutes {
            slots.push(Span { start: cursor, end: block.start });
        }
        cursor = block.end;
    }
    if day.end >= cursor + minutes {
        slots.push(Span { start: cursor, end: day.end });
    }
    slots
}

fn main() {
    let calendars = [
        vec![span((9, 0), (9, 30)), span((13, 0), (16, 0))],
        vec![span((9, 15), (10, 0)), span((11, 0), (11, 45)), span((13, 30), (14, 0))],
        vec![span((11, 45), (12, 15)), span((16, 15), (16, 45))],
    ];
    let busy = busy_times(&calendars);
    for block in &busy {
        println!("busy {}", show(*block));
    }
    for slot in free_slots(&busy, span((9, 0), (17, 30)), 45) {
        println!("free {} ({} min)", show(slot), slot.end - slot.start);
    }
}
