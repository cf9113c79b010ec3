//! Turns what a kernel has left into reports.

use super::Plan;
use super::observer::Rival;
use super::plan::{Region, What};
use super::report::{Place, Report, Subject};
use crate::compiler::Field;
use crate::compiler::abi::{ArgumentKind, Header};
use crate::compiler::sites::{ALLOCATION, Check, Effect, Finding, LocalCell, Object, Site};
use crate::runtime::cl::*;
use crate::runtime::context::Reporter;
use std::collections::HashMap;

/// `findings` has one for each site. A kernel may have written over them, so nothing in them is trusted.
pub fn report_all(plan: &Plan, header: &Header, findings: &[Finding], reporter: &Reporter) {
    let mut reports = HashMap::new();
    for (number, (site, finding)) in plan.sites.sites.iter().zip(findings).enumerate() {
        if finding.count > 0 {
            let report = Reading { plan, header, site, finding }.report();
            // A line may have several sites, such as those of a built-in that it calls.
            let has_line = report.place.first().is_some_and(|place| place.line > 0);
            // Either side of a race may find it.
            let mut places = [&report.place, &report.other_place].map(|place| format!("{place:?}"));
            places.sort();
            let identity = if has_line { places.concat() } else { number.to_string() };
            let more = report.count;
            let add = |earlier: &mut (usize, Report)| earlier.1.count = earlier.1.count.saturating_add(more);
            reports.entry((report.kind, identity)).and_modify(add).or_insert((number, report));
        }
    }
    let mut reports = Vec::from_iter(reports);
    reports.sort_by_key(|&(_, (first_site, _))| first_site);
    reports.into_iter().for_each(|((_, identity), (_, report))| report.send(identity, reporter));
}

struct Reading<'a> {
    plan: &'a Plan,
    header: &'a Header,
    site: &'a Site,
    finding: &'a Finding,
}

/// The object of an access.
struct Target {
    name: String,
    /// Says what it is, and its size.
    phrase: String,
    region: Region,
}

fn verb(effect: Effect) -> &'static str {
    match effect {
        Effect::Read => "reads",
        Effect::Write => "writes",
        Effect::Atomic => "atomically accesses",
    }
}

fn amount(bytes: u64) -> String {
    if bytes == 1 { "1 byte".into() } else { format!("{bytes} bytes") }
}

fn split(linear: u64, [x, y, _]: [u64; 3]) -> [u64; 3] {
    [linear % x, linear / x % y, linear / x / y]
}

impl Reading<'_> {
    fn report(&self) -> Report {
        let (Finding { count, offset, detail, item, .. }, header) = (*self.finding, self.header);
        let from_origin = split(item, header.global_size);
        let who = format!("work-item {}", self.spell(self.global_id(from_origin)));
        let Target { name, phrase, region } = self.target();
        let at = match region.what {
            What::Unknown => format!("at address {:#x}", region.base.wrapping_add_signed(offset)),
            _ => format!("at offset {offset} of {phrase}"),
        };
        let (mut other_place, mut bytes) = (Vec::new(), None);
        let (kind, message) = match self.site.check {
            Check::Bounds(effect, alignment) => {
                let (kind, cause) = self.fault(effect, alignment, &region);
                (kind, format!("{who} {} {} {at}{cause}", verb(effect), amount(*bytes.insert(detail))))
            }
            Check::Written => {
                ("unwritten", format!("{who} reads {} {at}, where nobody has written", amount(*bytes.insert(detail))))
            }
            Check::LocalRace(effect) | Check::GlobalRace(effect) => {
                let (kind, site, whom) = self.rival(from_origin);
                let other = site.and_then(|site| self.plan.sites.sites.get(site));
                other_place = other.map(|other| self.place(other)).unwrap_or_default();
                let does = match other.map(|other| other.check) {
                    Some(Check::LocalRace(effect) | Check::GlobalRace(effect)) => verb(effect),
                    _ => "accesses",
                };
                (kind, format!("{who} {} {at}, and {whom} {does} the same bytes with no barrier between", verb(effect)))
            }
            Check::Group => ("divergent-barrier", format!("{who} gets here, and others of its work-group do not")),
            Check::SubGroup => ("divergent-barrier", format!("{who} gets here, and others of its sub-group do not")),
        };
        let has_object = !matches!(self.site.check, Check::Group | Check::SubGroup) && region.what != What::Unknown;
        Report {
            kernel: Some(self.plan.entry.info.name.clone()),
            count,
            place: self.place(self.site),
            other_place,
            work_item: Some(self.global_id(from_origin)),
            object: has_object.then(|| Subject { name, size: Some(region.size).filter(|_| region.what != What::Null) }),
            offset: has_object.then_some(offset),
            bytes,
            ..Report::new(kind, message)
        }
    }

    /// Why an access was dropped: the kind, and what its message adds.
    fn fault(&self, effect: Effect, alignment: u32, region: &Region) -> (&'static str, String) {
        let end = u64::try_from(self.finding.offset).ok().and_then(|start| start.checked_add(self.finding.detail));
        match (region.what, effect) {
            (What::Null, _) => ("null-pointer", String::new()),
            (What::Freed, _) => ("use-after-free", String::new()),
            _ if end.is_none_or(|end| end > region.size) => ("out-of-bounds", String::new()),
            (_, Effect::Read) if region.flags == CL_MEM_WRITE_ONLY => {
                ("read-of-write-only", ", which is write-only".into())
            }
            (_, Effect::Write | Effect::Atomic) if region.flags == CL_MEM_READ_ONLY => {
                ("write-to-read-only", ", which is read-only".into())
            }
            (_, Effect::Write | Effect::Atomic) if region.is_lent => {
                ("write-to-mapped", ", which is mapped for reading".into())
            }
            _ => ("misaligned", format!(", and its type needs a multiple of {alignment}")),
        }
    }

    /// The kind of a race, the site of the other access, and who made that.
    fn rival(&self, from_origin: [u64; 3]) -> (&'static str, Option<usize>, String) {
        let (header, detail) = (self.header, self.finding.detail);
        let known = |field: Field| Some(field.of(detail)).filter(|&value| value != field.most());
        let own_group = [0, 1, 2].map(|d| from_origin[d] / header.enqueued_size[d]);
        let (kind, site, group, item) = match self.site.check {
            Check::LocalRace(_) => {
                let site = known(LocalCell::SITE).and_then(|number| self.plan.sites.local_races.get(number as usize));
                let item = Some(LocalCell::ITEM.of(detail)).filter(|_| LocalCell::MANY.of(detail) == 0);
                ("local-race", site.map(|&site| site.into()), Some(own_group), item)
            }
            _ => {
                let group = known(Rival::GROUP).map(|group| split(group, header.group_count));
                ("global-race", known(Rival::SITE), group, known(Rival::ITEM))
            }
        };
        let whom = match group.zip(item).filter(|_| !self.plan.sites.has_sub_group_barriers) {
            Some((group, item)) => {
                let first = [0, 1, 2].map(|d| group[d].wrapping_mul(header.enqueued_size[d]));
                let size =
                    [0, 1, 2].map(|d| header.global_size[d].saturating_sub(first[d]).clamp(1, header.enqueued_size[d]));
                format!("work-item {}", self.spell(self.global_id([0, 1, 2].map(|d| first[d] + split(item, size)[d]))))
            }
            None => "another work-item".into(),
        };
        (kind, site.map(|site| site as usize), whom)
    }

    fn global_id(&self, from_origin: [u64; 3]) -> [u64; 3] {
        [0, 1, 2].map(|d| self.header.global_offset[d].wrapping_add(from_origin[d]))
    }

    fn spell(&self, id: [u64; 3]) -> String {
        let numbers: Vec<_> = id.iter().take(self.header.dimensions as usize).map(u64::to_string).collect();
        if numbers.len() == 1 { numbers.concat() } else { format!("({})", numbers.join(", ")) }
    }

    fn place(&self, site: &Site) -> Vec<Place> {
        let frame = |number: u32| &self.plan.sites.frames[number as usize];
        std::iter::successors(site.frame.map(frame), |inner| inner.caller.map(frame)).map(Place::of).collect()
    }

    fn target(&self) -> Target {
        let (plan, number) = (self.plan, self.finding.object as u32);
        let unnamed = |region: Region| Target { name: String::new(), phrase: region.phrase(), region };
        let sized = |bytes| Region::new(What::Local, 0, bytes);
        match plan.sites.objects.get(number as usize) {
            Some(&Object::Argument(index)) => {
                let argument = &plan.entry.info.arguments[index];
                let (region, what) = match argument.kind {
                    ArgumentKind::Value => (sized(argument.size.into()), format!("{} bytes", argument.size)),
                    _ => (plan.arguments[index].1, plan.arguments[index].1.phrase()),
                };
                let name = if argument.name.is_empty() { index.to_string() } else { argument.name.clone() };
                Target { phrase: format!("argument '{name}' ({what})"), name, region }
            }
            Some(Object::Variable { name, space, bytes }) => {
                let phrase = match name.is_empty() {
                    true => format!("a {space} variable ({bytes} bytes)"),
                    false => format!("{space} variable '{name}' ({bytes} bytes)"),
                };
                Target { name: name.clone(), phrase, region: sized(*bytes) }
            }
            Some(Object::Null) => unnamed(Region::NULL),
            _ => unnamed(plan.regions.get((number ^ ALLOCATION) as usize).copied().unwrap_or(Region::UNKNOWN)),
        }
    }
}

impl Region {
    fn phrase(&self) -> String {
        let what = match self.what {
            What::Buffer => "a buffer",
            What::SubBuffer => "a sub-buffer",
            What::Svm => "an SVM allocation",
            What::Usm => "a USM allocation",
            What::Local => "local memory",
            What::Freed => "a freed allocation",
            What::Null => return "a null pointer".into(),
            What::Unknown => return "unknown memory".into(),
        };
        format!("{what} of {} bytes", self.size)
    }
}
