"""What each Python added to the parts of the standard library that are in common use."""

from collections.abc import Iterator

# By minor version, a line for each module: `module: name function(keyword)`. A module alone is new
# itself. Under `*` are methods that few other types have, whatever they are called on.
_ADDED = {
    8: """
        importlib.metadata
        multiprocessing.shared_memory
        *: unlink(missing_ok)
        ast: get_source_segment
        asyncio: create_task(name)
        functools: cached_property singledispatchmethod
        itertools: accumulate(initial)
        logging: basicConfig(force)
        math: comb dist isqrt perm prod
        shlex: join
        shutil: copytree(dirs_exist_ok)
        statistics: NormalDist fmean geometric_mean multimode quantiles
        typing: Final Literal Protocol SupportsIndex TypedDict final get_args get_origin
        typing: runtime_checkable
        unittest: IsolatedAsyncioTestCase
        unittest.mock: AsyncMock
    """,
    9: """
        graphlib
        zoneinfo
        *: is_relative_to removeprefix removesuffix with_stem shutdown(cancel_futures)
        argparse: BooleanOptionalAction ArgumentParser(exit_on_error)
        ast: unparse dump(indent)
        asyncio: to_thread
        functools: cache
        hashlib: md5(usedforsecurity) new(usedforsecurity) sha1(usedforsecurity)
        hashlib: sha256(usedforsecurity)
        importlib.resources: as_file files
        logging: basicConfig(encoding)
        math: lcm nextafter ulp
        os: waitstatus_to_exitcode
        pkgutil: resolve_name
        random: randbytes sample(counts)
        types: GenericAlias
        typing: Annotated get_type_hints(include_extras)
        xml.etree.ElementTree: indent
    """,
    10: """
        *: assertNoLogs bit_count hardlink_to write_text(newline)
        bisect: bisect(key) bisect_left(key) bisect_right(key) insort(key) insort_left(key)
        bisect: insort_right(key)
        builtins: EncodingWarning aiter anext zip(strict)
        contextlib: aclosing
        dataclasses: KW_ONLY dataclass(kw_only) dataclass(match_args) dataclass(slots)
        dataclasses: field(kw_only)
        glob: glob(root_dir) iglob(root_dir)
        importlib.metadata: packages_distributions entry_points(group)
        inspect: get_annotations signature(eval_str)
        itertools: pairwise
        os.path: realpath(strict)
        platform: freedesktop_os_release
        statistics: correlation covariance linear_regression
        sys: orig_argv stdlib_module_names
        tempfile: TemporaryDirectory(ignore_cleanup_errors)
        types: EllipsisType NoneType NotImplementedType UnionType
        typing: Concatenate ParamSpec TypeAlias TypeGuard is_typeddict
    """,
    11: """
        tomllib
        wsgiref.types
        *: add_note enterAsyncContext enterClassContext enterContext
        asyncio: Barrier Runner TaskGroup timeout timeout_at create_task(context)
        builtins: BaseExceptionGroup ExceptionGroup
        contextlib: chdir
        dataclasses: dataclass(weakref_slot)
        datetime: UTC
        enum: EnumType ReprEnum StrEnum global_enum member nonmember verify
        glob: glob(include_hidden) iglob(include_hidden)
        hashlib: file_digest
        http: HTTPMethod
        inspect: getmembers_static
        logging: getLevelNamesMapping
        math: cbrt exp2
        operator: call
        re: NOFLAG
        subprocess: Popen(process_group) run(process_group)
        sys: exception
        typing: LiteralString Never NotRequired Required Self TypeVarTuple Unpack assert_never
        typing: assert_type dataclass_transform get_overloads reveal_type
    """,
    12: """
        *: is_junction relative_to(walk_up) rglob(case_sensitive)
        asyncio: eager_task_factory run(loop_factory)
        calendar: Day Month
        collections.abc: Buffer
        csv: QUOTE_NOTNULL QUOTE_STRINGS
        inspect: markcoroutinefunction
        itertools: batched
        logging: getHandlerByName getHandlerNames
        math: sumprod
        os.path: isjunction splitroot
        pathlib: Path.walk
        random: binomialvariate
        shutil: rmtree(onexc)
        sqlite3: connect(autocommit)
        sys: monitoring
        tempfile: NamedTemporaryFile(delete_on_close) TemporaryDirectory(delete)
        types: get_original_bases
        typing: TypeAliasType override
    """,
    13: """
        dbm.sqlite3
        *: full_match read_text(newline)
        asyncio: QueueShutDown
        base64: z85decode z85encode
        builtins: PythonFinalizationError
        copy: replace
        glob: translate
        itertools: batched(strict)
        math: fma
        mimetypes: guess_file_type
        os: process_cpu_count
        pathlib: Path.from_uri UnsupportedOperation
        queue: ShutDown
        re: PatternError
        statistics: kde
        typing: NoDefault ReadOnly TypeIs get_protocol_members is_protocol TypeVar(default)
        warnings: deprecated
    """,
    14: """
        annotationlib
        compression
        concurrent.interpreters
        string.templatelib
        *: assertEndsWith assertHasAttr assertIsSubclass assertStartsWith
        argparse: ArgumentParser(suggest_on_error)
        builtins: map(strict)
        concurrent.futures: InterpreterPoolExecutor
        fnmatch: filterfalse
        functools: Placeholder
        heapq: heapify_max heappop_max heappush_max
        operator: is_none is_not_none
        os: reload_environ
        uuid: uuid6 uuid7 uuid8
    """,
}


def _features() -> Iterator[tuple[str, int]]:
    for minor, table in _ADDED.items():
        for line in table.strip().splitlines():
            module, _, names = line.strip().partition(": ")
            features = [f"{module}.{name}" for name in names.split()] or [module]
            yield from ((feature, minor) for feature in features)


# The minor version of each `module`, `module.name` and `module.function(keyword)`.
ADDED_IN = dict(_features())
