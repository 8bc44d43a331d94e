//! The command line.

use crate::commands::{
    cache, compare, completions, doctor, emit, env, find, inspect, install, list, lock, pin, run, snapshot,
    suggest, view,
};
use clap::builder::FalseyValueParser;
use clap::{Args, FromArgMatches, Parser, Subcommand};
use cudafind::{Error, Machine, Purpose, Request};
use std::ffi::OsString;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  cudafind                              show the toolkit, and why it was selected
  cudafind find libcudart_static.a      print one path
  cudafind run -- cmake -B build        run any build against the toolkit
  cudafind run --install -- make        the same, installing CUDA first if there is none
  cudafind pin 12.4                     give everyone who builds this project that release
  cudafind doctor --log build.log       explain a failed build

Each option that shapes selection has a variable, such as CUDAFIND_TOOLKIT for --toolkit.";

/// Find CUDA, choose pieces that work together, hand them to any build, and say what is wrong
#[derive(Parser)]
#[command(name = "cudafind", bin_name = "cudafind", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Show the selected toolkit, why it was selected, and its findings (the default)
    Show,
    /// List every install
    List,
    /// Print the path of one component or file
    Find(find::Find),
    /// Run an unmodified build or program against the toolkit
    Run(run::Run),
    /// Print the environment of `run`, for a shell to evaluate
    Env(env::Env),
    /// Print flags, or a file, for a build system
    Emit(emit::Emit),
    /// Make a directory that presents the toolkit as build systems expect it, and print its path
    View(view::View),
    /// Install a coherent toolkit for this user, without root
    Install(install::Install),
    /// Write the project's CUDA release, components and GPUs to its file
    Pin(pin::Pin),
    /// Write the exact packages of the project's toolkit to cudafind.lock
    Lock(lock::Lock),
    /// Manage the views and installs that cudafind made
    Cache(cache::Cache),
    /// Check the Python packages, the toolkit and the driver, and say how to fix what is wrong
    Doctor(doctor::Doctor),
    /// Say which CUDA libraries binaries will load, and whether their GPU code will run
    Inspect(inspect::Inspect),
    /// Print the command that installs the builds of these packages that suit this machine
    Suggest(suggest::Suggest),
    /// Record what cudafind reads, without private names, for a bug report or for `compare`
    Snapshot(snapshot::Snapshot),
    /// Group snapshots, and show what sets the odd machines apart
    Compare(compare::Compare),
    /// Print shell completions
    Completions(completions::Completions),
}

#[derive(Args)]
#[command(next_help_heading = "Selection and output", args_override_self = true)]
pub struct Options {
    /// Use this root or nvcc
    #[arg(long, global = true, value_name = "PATH")]
    pub toolkit: Option<PathBuf>,
    /// Take only these releases: 12, 12.4, '>=12.4,<13'
    #[arg(long, global = true, value_name = "SPEC")]
    pub cuda: Option<String>,
    /// Take only a toolkit that has these
    #[arg(long, global = true, value_name = "NAME,...")]
    pub require: Vec<String>,
    /// The interpreter or environment whose packages count
    #[arg(long, global = true, value_name = "PATH")]
    python: Option<PathBuf>,
    /// Use the project that this directory is in, and not the current one's
    #[arg(long, global = true, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Search in the order for building (the default) or for running
    #[arg(long = "for", global = true, value_name = "build|run")]
    purpose: Option<Purpose>,
    /// Decide for a machine with this driver
    #[arg(long, global = true, value_name = "VERSION")]
    driver: Option<String>,
    /// Decide and build for these GPUs: 9.0, sm_90, 9.0+PTX, A100
    #[arg(long, global = true, value_name = "ARCH,...")]
    pub gpu: Vec<String>,
    /// Take tools for this machine and libraries for that one
    #[arg(long, global = true, value_name = "TRIPLE")]
    target: Option<String>,
    /// Examine a sysroot or an unpacked image
    #[arg(long, global = true, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Answer from a snapshot
    #[arg(long, global = true, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Install a toolkit with a compiler if none meets the request
    #[arg(long, global = true, env = "CUDAFIND_INSTALL", hide_env = true, value_parser = FalseyValueParser::new())]
    install: bool,
    /// Take only the toolkit of the project's cudafind.lock, which must match its pin
    #[arg(long, global = true)]
    locked: bool,
    /// Record no library directory in what is built, for programs that are to be shipped
    #[arg(long, global = true)]
    no_rpath: bool,
    /// Say why each candidate was taken or refused, on standard error
    #[arg(long, global = true)]
    pub explain: bool,
    /// Fail on warnings too
    #[arg(long, global = true, env = "CUDAFIND_STRICT", hide_env = true, value_parser = FalseyValueParser::new())]
    pub strict: bool,
    /// Print one JSON document
    #[arg(long, global = true)]
    pub json: bool,
    #[arg(skip)]
    pub base: Request,
}

/// The options in front of the subcommand.
#[derive(Parser)]
struct Leading {
    #[command(flatten)]
    options: Options,
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    _rest: Vec<OsString>,
}

impl Arguments {
    pub fn read(words: Vec<OsString>) -> Result<Self, clap::Error> {
        let mut arguments = Self::read_quickly(&words).map_or_else(|| Self::try_parse_from(&words), Ok)?;
        let Options { require, gpu, .. } = &mut arguments.options;
        // clap lets a list after the subcommand replace the one in front of it.
        if !(require.is_empty() && gpu.is_empty()) {
            let leading = Leading::try_parse_from(words)?.options;
            for (list, leading) in [(require, leading.require), (gpu, leading.gpu)] {
                if *list != leading {
                    list.splice(..0, leading);
                }
            }
        }
        Ok(arguments)
    }

    /// Parses the usual command line, which starts with its subcommand, by that subcommand alone. clap copies every
    /// global option into every subcommand, which would take a fifth of a lookup's time.
    ///
    /// `None` leaves help and mistakes to the whole parser.
    fn read_quickly(words: &[OsString]) -> Option<Self> {
        let all = ManuallyDrop::new(Command::augment_subcommands(clap::Command::new("cudafind")));
        let named = all.find_subcommand(words.get(1)?)?.clone();
        let mut parser =
            ManuallyDrop::new(Options::augment_args(clap::Command::new("cudafind")).subcommand(named));
        Self::from_arg_matches_mut(&mut parser.try_get_matches_from_mut(words).ok()?).ok()
    }
}

impl Options {
    pub fn request(&self) -> Request {
        fn apply<'a, T: 'a>(
            request: Request,
            values: impl IntoIterator<Item = &'a T>,
            set: fn(Request, &'a T) -> Request,
        ) -> Request {
            values.into_iter().fold(request, set)
        }
        let request = self.base.clone().in_project();
        let request = if self.locked { request.locked() } else { request };
        let request = if self.no_rpath { request.no_rpath() } else { request };
        let request = apply(request, &self.project, Request::project);
        let request = apply(request, &self.toolkit, Request::toolkit);
        let request = apply(request, &self.cuda, Request::cuda);
        let request = apply(request, &self.require, |request, names| request.require(names));
        let request = apply(request, &self.python, Request::python);
        let request = apply(request, &self.purpose, |request, purpose| request.purpose(*purpose));
        let request = apply(request, &self.driver, Request::driver);
        let request = apply(request, &self.gpu, Request::gpu);
        let request = apply(request, &self.target, Request::target);
        let request = apply(request, &self.root, Request::root);
        apply(request, &self.replay, Request::replay)
    }

    /// The machine that every command starts from.
    pub fn machine(&self) -> Result<Machine, Error> {
        self.machine_for(&self.request(), &[])
    }

    /// The machine as `request` sees it, after any install that `--install` calls for to run `command`.
    pub fn machine_for(&self, request: &Request, command: &[OsString]) -> Result<Machine, Error> {
        let mut machine = request.machine()?;
        if self.install && machine.install_for(command, || install::architectures(&machine))?.is_some() {
            machine = request.machine()?;
        }
        // The process is about to end, and freeing all that was read would take a twentieth of its time.
        std::mem::forget(machine.clone());
        if self.explain {
            list::explain(&machine);
        }
        Ok(machine)
    }
}
