//! What a complaint in a project's own words is a symptom of. See `sentence`.

use super::super::sentence::Complaint::{self, *};
use super::super::sentence::Topic::{self, *};
use super::Symptom::{self, *};
use super::{Expected, Signature, sign};

const fn said(
    topics: &'static [Topic],
    complaints: &'static [Complaint],
    symptom: Symptom,
    meaning: &'static str,
) -> Signature {
    sign(symptom, meaning, &[]).about(Expected::Sentence(topics, complaints)).vague().passing()
}

#[rustfmt::skip]
pub(super) static SIGNATURES: &[Signature] = &[
    said(&[Cuda, Gpu], &[LeftOut], BuiltWithoutCuda, "a program or a library was built without CUDA"),
    said(&[Component], &[LeftOut], BuiltWithoutCuda, "a program or a library was built without {}"),
    said(&[Cuda, Toolkit, Release], &[Absent], NoToolkit, "a tool found no toolkit where it looked"),
    said(&[Toolkit], &[Required, Unusable], NoToolkit, "a tool needs a toolkit, and found none that it can use"),
    said(&[Cuda], &[Unusable, Unsuitable, Required], CudaUnavailable, "a program found that it cannot use CUDA, and does not say why"),
    said(&[Release, Toolkit], &[Unsuitable, Required], OtherRelease, "the project does not accept the CUDA release that it found"),
    said(&[Release], &[Unusable, Refused], OtherRelease, "the project does not accept the CUDA release that it found"),
    said(&[Driver, DriverVersion], &[Absent], NoDriver, "a program found no NVIDIA driver"),
    said(&[Driver], &[Unusable, Required], DriverFailed, "a program could not use the driver"),
    said(&[Driver, DriverVersion], &[Unsuitable, Required], DriverTooOld, "a program does not accept the driver's version"),
    said(&[DriverVersion], &[Unusable, Refused], DriverTooOld, "a program does not accept the driver's version"),
    said(&[Gpu], &[Absent, Unusable, Required], NoGpu, "a program found no GPU that it can use"),
    said(&[Gpu, Capability], &[Unsuitable, Required], GpuRefused, "the program does not support this GPU"),
    said(&[Library], &[Absent, Unusable, Required], LibraryMissing, "the loader found no {}"),
    said(&[Component, ComponentVersion], &[Absent], FileMissing, "a tool did not find {}"),
    said(&[Component], &[Required], FileMissing, "a tool needs {}, and did not find it"),
    said(&[Component], &[Unusable], LoadFailed(None), "a program could not load {}"),
    said(&[ComponentVersion], &[Unsuitable, Required], OtherRelease, "the project does not accept the version of {} that it found"),
];
