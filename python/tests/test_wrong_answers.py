"""Machines on which cuda.pathfinder mixes releases, takes a bad file or finds nothing."""

import pytest
from support import cu13, install, is_under, nvidia, real, site_of

FIVE = ["tool:nvcc", "include:cudart", "static:cudadevrt", "bitcode:device", "shared:cudart"]
ARCHIVE, RUNTIME = "lib/libcudadevrt.a", "lib/libcudart.so.13"


def answers(box, questions=FIVE):
    return box.run("report(paths(*sys.argv[1:]))", *questions)


def assert_all_from(root, box, questions=FIVE):
    found = answers(box, questions)
    assert {name: path for name, path in found.items() if not (path and is_under(path, root))} == {}


def refusal(box, call):
    return box.run(f"error = raised({call}); report([type(error).__name__, str(error)])")


def test_a_newer_runtime_wheel_gives_way_so_that_the_linker_accepts_the_archive(box, toolkit):
    box = box.using(install("runtime-13.1")).env(CUDA_PATH=toolkit)
    assert_all_from(toolkit, box, [*FIVE, "shared:nvJitLink"])
    script = """
        archive = pathfinder.find_static_lib("cudadevrt")
        kernels = "__global__ void child() {} __global__ void parent() { child<<<1, 1>>>(); }"
        ptx = compile_with_nvrtc(kernels, "-rdc=true", "-arch=compute_80")

        def link(archive):
            linker, job, size = load("nvJitLink"), ctypes.c_void_p(), ctypes.c_size_t()
            assert linker.nvJitLinkCreate(ctypes.byref(job), 1, (ctypes.c_char_p * 1)(b"-arch=sm_80")) == 0
            assert linker.nvJitLinkAddData(job, 2, ptx, ctypes.c_size_t(len(ptx)), b"k") == 0
            failed = linker.nvJitLinkAddFile(job, 6, archive.encode()) or linker.nvJitLinkComplete(job)
            failed = failed or linker.nvJitLinkGetLinkedCubinSize(job, ctypes.byref(size))
            return not failed and size.value > 0

        assert link(archive)
        assert not link(sys.argv[1])
        report([str(finding) for finding in cudafind.toolkit(purpose="run").findings])
    """
    stray = cu13("runtime-13.1") / ARCHIVE
    [finding] = [finding for finding in box.run(script, stray) if "version-skew" in finding]
    assert str(stray) in finding


def test_a_newer_runtime_that_is_already_loaded_loses_its_archive_and_not_the_linker(box, toolkit):
    script = """
        ctypes.CDLL(sys.argv[1])
        report([paths("shared:nvJitLink"), str(raised(pathfinder.find_static_lib, "cudadevrt"))])
    """
    box = box.using(install("runtime-13.1")).env(CUDA_PATH=toolkit)
    found, message = box.run(script, cu13("runtime-13.1") / RUNTIME)
    assert is_under(found["shared:nvJitLink"], toolkit)
    assert "needs nvJitLink 13.1" in message


def test_an_archive_that_no_linker_accepts_is_refused_with_both_releases(box):
    environment = box.venv("wheels-13.0")
    archive = box.copy(cu13("runtime-13.1") / ARCHIVE, site_of(environment) / "nvidia/cu13" / ARCHIVE)
    script = """
        error = raised(pathfinder.locate_static_lib, "cudadevrt")
        assert isinstance(error, pathfinder.StaticLibNotFoundError)
        report([[candidate.path, candidate.reason] for candidate in error.candidates])
    """
    [[path, reason]] = box.using(environment).run(script)
    assert path == str(archive)
    assert "13.1" in reason and "13.0" in reason


def test_older_wheels_are_not_joined_by_a_newer_compiler(box, toolkit):
    box = box.using(install("wheels-cu12")).env(CUDA_HOME=toolkit)
    assert_all_from(nvidia("wheels-cu12"), box, ["tool:ptxas", "include:cudart", "shared:nvJitLink"])
    assert answers(box, ["tool:nvcc", "static:cudadevrt"]) == {"tool:nvcc": None, "static:cudadevrt": None}


def test_newer_wheels_are_not_joined_by_an_older_compiler(box):
    box = box.using(install("wheels-cu12")).env(CUDA_PATH=install("conda-12.4"))
    assert_all_from(nvidia("wheels-cu12"), box, ["include:cudart", "bitcode:device", "shared:nvrtc"])
    assert answers(box, ["tool:nvcc", "static:cudadevrt"]) == {"tool:nvcc": None, "static:cudadevrt": None}


def test_two_majors_in_one_environment_never_meet_in_the_process(box):
    box = box.using(box.venv("wheels-cu12", "wheels-13.0"))
    found = answers(box, ["shared:cusparse", "shared:cudnn", "shared:nccl", "shared:cublas"])
    assert found.pop("shared:cublas").endswith("cu13/lib/libcublas.so.13")
    assert set(found.values()) == {None}
    script = "load('cusparse'); load('cudnn'); report(mapped('libnv') + mapped('libcu'))"
    loaded = box.env(CUDAFIND_CUDA="12").run(script)
    assert any("libnvJitLink.so.12" in path for path in loaded)
    assert not any("/cu13/" in path for path in loaded)


def test_the_loaders_runtime_brings_its_own_headers_and_compiler(box, toolkit):
    conda = install("conda-13.1")
    assert_all_from(conda, box.env(CUDA_HOME=toolkit, LD_LIBRARY_PATH=conda / "lib"))


def test_packages_come_before_cuda_home_unless_a_toolkit_is_named(box, toolkit):
    wheels, conda = install("wheels-13.1"), install("conda-12.4")
    for root, packaged in [(wheels, box.using(wheels)), (conda, box.env(CONDA_PREFIX=conda))]:
        assert_all_from(root, packaged.env(CUDA_HOME=toolkit))
        assert_all_from(toolkit, packaged.env(CUDAFIND_TOOLKIT=toolkit))


def test_a_library_that_is_cut_short_is_refused_and_named(box, toolkit):
    environment = box.venv("wheels-13.0")
    in_wheel = box.cut_short(
        toolkit / "lib64/libcudart.so.13", site_of(environment) / "nvidia/cu13" / RUNTIME
    )
    in_tree = box.cut_short(in_wheel, toolkit / "targets/x86_64-linux" / RUNTIME)
    on_path = box.cut_short(in_wheel, "libraries/libcudart.so.13")
    for damaged, machine in [
        (in_wheel, box.using(environment)),
        (in_tree, box.env(CUDA_HOME=toolkit)),
        (on_path, box.env(LD_LIBRARY_PATH=on_path.parent)),
    ]:
        kind, message = refusal(machine, "load, 'cudart'")
        assert kind == "DynamicLibNotFoundError"
        assert "cut short" in message
        assert f"{damaged.parent.parent}" in message or str(toolkit) in message


@pytest.mark.parametrize("length", [100_000, 0])
def test_a_damaged_library_on_the_loaders_path_does_not_hide_a_good_one(box, toolkit, length):
    damaged = box.write("libraries/libcudart.so.13", (cu13("wheels-13.0") / RUNTIME).read_bytes()[:length])
    assert_all_from(toolkit, box.env(LD_LIBRARY_PATH=f"{damaged.parent}:{toolkit}/lib64"))


@pytest.mark.parametrize("defect", ["empty", "cut short", "aarch64", "dangling", "loops"])
def test_a_bad_compiler_or_archive_is_not_returned(box, toolkit, defect):
    for place, part in [("bin/nvcc", "bin/nvcc"), ("lib64/libcudadevrt.a", ARCHIVE)]:
        path = toolkit / place
        if defect == "aarch64":
            box.copy(install("aarch64-13.1") / "nvidia/cu13" / part, path)
        elif defect in ("dangling", "loops"):
            box.link(path, "nowhere" if defect == "dangling" else path.name)
        else:
            box.write(path, path.read_bytes()[: 0 if defect == "empty" else 100_000])
    box = box.env(CUDA_HOME=toolkit)
    assert answers(box, ["tool:nvcc"]) == {"tool:nvcc": None}
    kind, message = refusal(box, "pathfinder.find_static_lib, 'cudadevrt'")
    assert kind == "StaticLibNotFoundError"
    assert defect in message


@pytest.mark.parametrize("defect", ["empty", "aarch64"])
def test_bad_files_at_wheel_paths_give_way_to_the_toolkit(box, toolkit, defect):
    environment = box.venv()
    for part in (ARCHIVE, RUNTIME):
        contents = b"" if defect == "empty" else (install("aarch64-13.1") / "nvidia/cu13" / part).read_bytes()
        box.write(site_of(environment) / "nvidia/cu13" / part, contents)
    assert_all_from(toolkit, box.using(environment).env(CUDA_HOME=toolkit))


def test_stubs_are_never_loaded(box, toolkit):
    stubs = install("conda-13.1") / "targets/x86_64-linux/lib/stubs"
    for stub, soname in [("libcuda.so", "libcuda.so.1"), ("libnvrtc.so", "libnvrtc.so.13")]:
        box.copy(stubs / stub, f"first/{soname}")
    driver = install("debian-driver") / "usr/lib/x86_64-linux-gnu/nvidia/current"
    found = answers(
        box.env(LD_LIBRARY_PATH=f"{box / 'first'}:{driver}:{toolkit}/lib64"), ["shared:cuda", "shared:nvrtc"]
    )
    assert list(found.values()) == [real(driver / "libcuda.so.1"), real(toolkit / "lib64/libnvrtc.so.13")]
    kind, message = refusal(box.env(LD_LIBRARY_PATH=box / "first"), "load, 'cuda'")
    assert kind == "DynamicLibNotFoundError"
    assert str(box / "first/libcuda.so.1") in message


@pytest.mark.parametrize("spelling", ["{0}:{1}", '"{0}"', "{0}/bin", "{0}/"])
def test_cuda_home_is_read_as_it_was_meant(box, toolkit, spelling):
    assert_all_from(toolkit, box.env(CUDA_HOME=spelling.format(toolkit, install("conda-12.4"))))


def test_a_cuda_home_that_loops_is_named_in_the_error(box):
    _, message = refusal(box.env(CUDA_HOME=box.link("loop", "loop")), "load, 'cudart'")
    assert "CUDA_HOME" in message and "loops" in message


@pytest.mark.parametrize("name", ["cuda[13]", "with space", "not-utf-8-\udcff"])
def test_any_directory_name_will_do(box, name):
    root = box.tree("wheels-13.0", name)
    assert_all_from(root, box.env(CUDA_HOME=root))


def test_cuda_home_may_be_a_conda_environment(box):
    assert_all_from(install("conda-13.1"), box.env(CUDA_HOME=install("conda-13.1")))


def test_either_search_path_leads_to_the_whole_toolkit(box, toolkit):
    assert_all_from(toolkit, box.env(PATH=f"{toolkit}/bin:/usr/bin:/bin"))
    assert_all_from(toolkit, box.env(LD_LIBRARY_PATH=toolkit / "lib64"))


def test_a_missing_cuda_path_gives_way_to_cuda_home(box, toolkit):
    box = box.env(CUDA_PATH=box / "missing", CUDA_HOME=toolkit)
    assert_all_from(toolkit, box)
    assert box.run("report(pathfinder.get_cuda_path_or_home())") == str(toolkit)


@pytest.mark.parametrize("home", [None, "/usr", "/usr/lib/cuda"])
def test_debians_packages_are_found_whole(box, home):
    found = answers(box.with_debian().env(CUDA_HOME=home), [*FIVE, "static:cudart_static"])
    assert all(found.values()), found
    assert found["static:cudart_static"] == "/usr/lib/x86_64-linux-gnu/libcudart_static.a"
    assert found["shared:cudart"] == "/usr/lib/x86_64-linux-gnu/libcudart.so.11.8.89"


def test_cuda_11_wheels_compile(box):
    script = "report(compile_with_nvrtc('__global__ void kernel() {}').decode())"
    assert "release 11.8" in box.using(install("wheels-cu11")).run(script)
