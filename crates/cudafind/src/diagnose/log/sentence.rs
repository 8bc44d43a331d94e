//! The complaints that projects word for themselves, such as "Could not locate a usable CUDA installation".
//!
//! No list of patterns covers them, so they are read as a phrase that names a part of CUDA and a verb beside it.

use super::subject::{self, Subject};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Topic {
    /// CUDA, with no word on which part.
    Cuda,
    Toolkit,
    /// A numbered release of it, or its version.
    Release,
    Driver,
    DriverVersion,
    Gpu,
    Capability,
    /// A library or a tool by its name, such as cuDNN.
    Component,
    ComponentVersion,
    /// A shared library by its file name.
    Library,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Complaint {
    Absent,
    Unusable,
    Unsuitable,
    /// Something else does not support it.
    Refused,
    Required,
    LeftOut,
}

pub(super) struct Sentence {
    pub topic: Topic,
    pub complaint: Complaint,
    pub subject: Subject,
    pub word: String,
}

/// Only a line with one of these is read.
#[rustfmt::skip]
pub(super) static NEEDLES: &[&str] = &[
    "not found", "not have ", "n't have ", "not match", "n't match", "not find ", "n't find ", " to find ", "not be found", "n't be found", "not locate", "n't locate", "to locate", "be located",
    "not detect", "n't detect", "to detect", "be detected", "is missing", "are missing", "missing cu", "missing lib", "missing nv",
    "not installed", "n't installed", "not exist", "n't exist", "not present", "is not set", "not defined", "not specified",
    "not avail", "n't available", "unavailable", "not load ", "n't load ", " to load ", "be loaded", "error loading", "not open ", " to open ",
    "not initiali", "n't initiali", "to initiali", "to init cu", "be initiali", "ization fail", "isation fail", "ization error", "init fail", "init error", "g initialization of", "not start", " to start", "not access", "to access", "not enable", "to enable", "not usable", "not working", "not functional", "not visible", "not support", "n't support", "only supports", "determine cu", "ine the cu", "error initiali", "not use cu", "not use gpu",
    "unsupported ", "is unsupported", "not compatible", "incompatible ", "s too old", "s too low", "r too old", "n too old",
    "outdated ", "is outdated", "out of date", "insufficient", "version mismatch", "invalid cuda", "invalid nvidia", "wrong cuda", "no longer supp",
    "requires ", "is required", "are required", "a required", "u required", "r required", "+ required", "needs cuda", "needs a cuda", "needs an nv", "s at least", "be at least", "must be set", "be installed", "be available", "ust be >=",
    "piled with", "built with", "installed without", "n't enabled", "no cuda support", "no gpu support",
    "no nvidia", "no cuda d", "no cuda g", "no cuda c", "no cuda-c", "no cuda-e", "no cuda t", "no cuda i", "no gpu de", "no gpus a", "no gpus d", "no gpu av", "no gpu is", "is no gpu",
    "gpu found", "gpus found", "cuda found", "device found", "devices found", "were found", "was found", "no usable", "no suitable", "no supported", "no compatible",
    "no available", "no visible", "no valid ", "not get cu", "to get cu", "get the cu", "retrieve cu", "to query ", "not init cu", "is needed", "not yet supp", "no gpus w", "no gpu(s)",
    "please up", "but none a", "been initiali", "driver found",
];

/// Words that change nothing of who lacks what.
const FILLERS: &str = "is was are were be been being has had can could does did do will to the a an any your this \
    currently either properly correctly still seems appears yet it one";

const NEGATIONS: &str = "cannot can't cant couldn't unable failed fails failure doesn't didn't isn't wasn't aren't hasn't error never";

/// The words that a phrase about CUDA is made of, beside numbers and the names of components.
const QUALIFIERS: &str = "nvidia appropriate functional matching recent valid usable suitable supported compatible working available visible capable enabled system local \
    proprietary display graphics kernel-mode physical shared dynamic library libraries lib libs dll dlls runtime version versions \
    environment variable env binary executable support backend module package files count least at minimum >= compute discrete";
const TOOLKIT: &str =
    "toolkit sdk installation install compiler root path home directory dir headers header include toolchain";
const VARIABLES: &str =
    "cuda_home cuda_path cuda_root cudahome cuda_toolkit_root_dir cuda_install_path cudatoolkit cuda-toolkit";
const GPUS: &str = "gpu gpus gpu(s device devices device(s card cards hardware";
const CUDA: &str = "cuda cuda-capable cuda-enabled cuda-compatible";
const DRIVER: &str = "driver drivers";
const DRIVER_PARTS: &str = "nvidia-smi nvidia-smi.exe nvml libcuda";
const CAPABILITY: &str = "capability capabilities architecture arch";

/// After one of these, a phrase is not what the sentence is about: "a kernel for CUDA was not found".
const PREPOSITIONS: &str = "for of with on in from by using without if when unless whether multi multiple";

/// What may follow a phrase. Any other word would be the real noun: "cannot find CUDA kernel".
const ENDINGS: &str = ". for with on in at from by or and but please which that so make found detected discovered installed present + \
    because due via under use run build compile enable exiting aborting";

#[rustfmt::skip]
const BEFORE: &[(Complaint, &[&str])] = &[
    (Complaint::LeftOut, &["not compiled with", "not built with", "compiled without", "built without", "installed without", "compiled with no"]),
    (Complaint::Absent, &[
        "no", "missing", "not find", "not found", "not locate", "not detect", "not find required", "not have", "not determine", "missing required",
        "not get", "not query", "not retrieve",
    ]),
    (Complaint::Unusable, &[
        "not load", "not loading", "not open", "not initialize", "not initialise", "not initializing", "not init", "not use",
        "not start", "not access", "not enable", "not during initialization of", "invalid",
    ]),
    (Complaint::Unsuitable, &["unsupported", "incompatible", "outdated", "insufficient", "wrong", "please update", "please upgrade"]),
    (Complaint::Refused, &["not support", "only supports", "not compatible with", "incompatible with"]),
    (Complaint::Required, &["requires", "needs", "require", "need"]),
];

#[rustfmt::skip]
const AFTER: &[(Complaint, &[&str])] = &[
    (Complaint::Absent, &[
        "not found", "missing", "not located", "not detected", "not installed", "not exist", "not present", "not set", "not defined", "not specified",
        "requested but not found", "requested but no",
    ]),
    (Complaint::LeftOut, &["not enabled", "not compiled", "not built"]),
    (Complaint::Unusable, &[
        "not available", "unavailable", "not load", "not loaded", "not initialize", "not initialized", "initialization not", "init not",
        "not accessible", "not usable", "not working", "not functional", "not visible", "initialisation not", "requested but not available", "requested but unavailable", "requested . but not available",
        "but none available",
    ]),
    (Complaint::Unsuitable, &[
        "not supported", "unsupported", "no longer supported", "not compatible", "incompatible", "too old", "too low", "outdated", "out of date",
        "insufficient", "mismatch", "not match",
    ]),
    (Complaint::Required, &["required", "needed", "or above needed", "or higher needed", "must set", "must installed", "must available", "must at least", "must >=", "or higher required", "or later required", "or newer required", "or above required", "or greater required"]),
];

const BREAK: &str = ".";

fn among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

fn is_number(word: &str) -> bool {
    let digits = word.trim_start_matches(['v', '>', '=']).trim_end_matches(['+', 'x']);
    digits.starts_with(|first: char| first.is_ascii_digit())
        && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
}

struct Word<'a> {
    spelling: &'a str,
    plain: String,
}

/// The words that count, with every negation as "not" and the punctuation between clauses as `BREAK`.
fn words(line: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    for token in line.split_whitespace() {
        let spelling = token
            .trim_matches(|character: char| !character.is_alphanumeric() && !"+>=_/".contains(character));
        let plain = spelling.to_ascii_lowercase().replace('’', "'");
        if among(NEGATIONS, &plain) {
            words.push(Word { spelling, plain: "not".to_owned() });
        } else if plain.starts_with("avail") {
            // A misspelling of it has been copied into many projects.
            words.push(Word { spelling, plain: "available".to_owned() });
        } else if !plain.is_empty() && !among(FILLERS, &plain) {
            words.push(Word { spelling, plain });
        }
        let is_aside = token.starts_with('(') && token.ends_with(')') && is_number(spelling);
        if spelling.is_empty()
            || !is_aside
                && token.trim_end_matches(['"', '\'', '`']).ends_with(['.', ',', ':', ';', '!', ']', ')'])
        {
            words.push(Word { spelling: "", plain: BREAK.to_owned() });
        }
    }
    words
}

impl Word<'_> {
    fn is_in_phrase(&self) -> bool {
        let lists = [QUALIFIERS, TOOLKIT, VARIABLES, GPUS, CUDA, DRIVER, DRIVER_PARTS, CAPABILITY];
        lists.iter().any(|list| among(list, &self.plain)) || is_number(&self.plain) || self.named().is_some()
    }

    fn named(&self) -> Option<Subject> {
        subject::named(self.spelling)
            .filter(|_| !among(VARIABLES, &self.plain) && !among(DRIVER_PARTS, &self.plain))
    }
}

fn topic(phrase: &[Word]) -> Option<Topic> {
    let has = |list| phrase.iter().any(|word| among(list, &word.plain));
    let is_versioned = has("version versions") || phrase.iter().skip(1).any(|word| is_number(&word.plain));
    let is_nvidias = has(CUDA) || has("nvidia");
    Some(match phrase.iter().find_map(Word::named) {
        Some(Subject::Library(..)) => Topic::Library,
        Some(_) if is_versioned => Topic::ComponentVersion,
        Some(_) => Topic::Component,
        None if has(CAPABILITY) && (is_nvidias || has("compute gpu") || is_versioned) => Topic::Capability,
        None if has(DRIVER) && is_nvidias && is_versioned => Topic::DriverVersion,
        None if has(DRIVER) && is_nvidias || has(DRIVER_PARTS) => Topic::Driver,
        None if has("support backend") && (has(CUDA) || has("gpu")) => Topic::Cuda,
        None if has("gpu gpus gpu(s") || has(GPUS) && is_nvidias => Topic::Gpu,
        None if has(CUDA) && is_versioned => Topic::Release,
        None if has(VARIABLES) || has(CUDA) && has(TOOLKIT) => Topic::Toolkit,
        None if has(CUDA) && !has("module package files binary") => Topic::Cuda,
        None => return None,
    })
}

fn complaint(before: &[Word], phrase: &[Word], after: &[Word]) -> Option<Complaint> {
    let spells = |words: &[Word], verb: &str| words.iter().map(|word| &*word.plain).eq(verb.split(' '));
    let length = |verb: &str| verb.split(' ').count();
    let find = |table: &[(Complaint, &[&str])], fits: &dyn Fn(&str) -> bool| {
        table.iter().find(|(_, verbs)| verbs.iter().any(|verb| fits(verb))).map(|(complaint, _)| *complaint)
    };
    let leading = || find(BEFORE, &|verb| spells(&before[before.len().saturating_sub(length(verb))..], verb));
    let trailing = || find(AFTER, &|verb| spells(&after[..after.len().min(length(verb))], verb));
    let is_whole = after.first().is_none_or(|next| among(ENDINGS, &next.plain));
    let is_subject = before.last().is_none_or(|last| !among(PREPOSITIONS, &last.plain));
    let complaint = is_whole.then(leading).flatten().or_else(|| is_subject.then(trailing).flatten())?;
    let is_support = phrase.iter().any(|word| word.plain == "support");
    Some(if is_support && complaint != Complaint::Required { Complaint::LeftOut } else { complaint })
}

pub(super) fn read(line: &str) -> Option<Sentence> {
    let lower = line.to_ascii_lowercase();
    ["cu", "nv", "gpu", "nccl", "tensorrt", "capability"]
        .iter()
        .any(|mark| lower.contains(mark))
        .then_some(())?;
    let words = words(line);
    // After "not", `support` is the verb.
    let is_verb = |at: usize| words[at].plain == "support" && at > 0 && words[at - 1].plain == "not";
    let in_phrase = Vec::from_iter((0..words.len()).map(|at| words[at].is_in_phrase() && !is_verb(at)));
    let mut end = 0;
    in_phrase.chunk_by(|one, other| one == other).find_map(|run| {
        let start = end;
        end += run.len();
        let phrase = run[0].then_some(&words[start..end])?;
        let (topic, complaint) = (topic(phrase)?, complaint(&words[..start], phrase, &words[end..])?);
        let named = phrase.iter().find_map(|word| Some((word.named()?, word.spelling)));
        let (subject, word) = named.unwrap_or((Subject::Nothing, ""));
        Some(Sentence { topic, complaint, subject, word: word.to_owned() })
    })
}
