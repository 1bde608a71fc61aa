//! Prints a histogram of exam marks and the pass rate.

const MAX_MARK: u32 = 100;
const PASS_MARK: u32 = 50;
const BAND_WIDTH: u32 = 20;
const BANDS: usize = (MAX_MARK / BAND_WIDTH) as usize;

struct Paper {
    student: &'static str,
    points: u32,
    available: u32,
}

/// The paper's mark as a percentage from 0 to 100, rounded down.
fn mark(paper: &Paper) -> u32 {
    paper.points * MAX_MARK / paper.available
}

/// The lowest and highest mark of a band. The top band runs up to full marks.
fn band_limits(band: usize) -> (u32, u32) {
    let low = band as u32 * BAND_WIDTH;
    let high = if band == BANDS - 1 { MAX_MARK } else { low + BAND_WIDTH - 1 };
    (low, high)
}

/// The index of the band that a mark belongs to.
fn band_of(mark: u32) -> usize {
    (mark / BAND_WIDTH) as usize
}

/// The students in each band, lowest band first, in the order of their papers.
fn histogram(papers: &[Paper]) -> Vec<Vec<&'static str>> {
    let mut bands = vec![Vec::new(); BANDS];
    for paper in papers {
        bands[band_of(mark(paper))].push(paper.student);
    }
    bands
}

/// How many papers reach the pass mark.
fn passes(papers: &[Paper]) -> usize {
    papers.iter().filter(|paper| mark(paper) >= PASS_MARK).count()
}

fn main() {
    let papers = [
        Paper { student: "Ama", points: 45, available: 60 },
        Paper { student: "Bruno", points: 22, available: 60 },
        Paper { student: "Chiara", points: 64, available: 80 },
        Paper { student: "Dev", points: 30, available: 60 },
        Paper { student: "Elif", points: 80, available: 80 },
        Paper { student: "Finn", points: 11, available: 60 },
        Paper { student: "Greta", points: 55, available: 80 },
    ];

    println!("{} papers marked", papers.len());
    for (band, students) in histogram(&papers).iter().enumerate() {
        let (low, high) = band_limits(band);
        let bar = "#".repeat(students.len());
        println!("{low:>3}-{high:<3} {bar:<4} {}", students.join(", "));
    }
    println!("{} of {} passed", passes(&papers), papers.len());
}
