"""What users' builds see: the installed package, and short messages for misuse."""

import json
import re
import shlex

from support import BUILD, SOURCE, ProgramTest

PRELUDE = """
struct Opaque { Opaque() = default; template <class A> void serialize(A& a, unsigned) { a & n; } int n = 0; };
struct Ordered : Opaque { bool operator<(const Ordered& o) const { return n < o.n; } };
struct NoEquals { int numPartitions() const { return 1; } int getPartition(long) const { return 0; } };
struct Whole : NoEquals { bool operator==(const Whole&) const { return true; } };
void use(faro::Context& ctx, faro::Dataset<double> reals, faro::Dataset<std::pair<long, long>> pairs) {
"""

# Each statement has [misuse|twin] in it, and is followed by what the message must say.
MISUSES = [
    ("pairs.sortByKey([8|true, 8]);", "ascending must be a bool"),
    ("[reals|pairs].reduceByKey(std::plus{});", "reduceByKey: the records must be std::pair"),
    ("pairs.reduceByKey([]([long|long&] a, long b) { a += b; });", "reduceByKey(f): f must combine"),
    ("pairs.reduceByKey([](long a, long b) { return (a + b) / [2.0|2]; });", "reduceByKey(f): f must combine"),
    ("reals.aggregate([0|0.0], std::plus{}, std::plus{});", "zero sets the accumulator's type"),
    ("reals.map([]([std::string|double] x) { return x; });", "map(f): f must take a record"),
    ('reals.map([](double) { return [std::string_view|std::string]("x"); });', "holds no pointer or view"),
    ("ctx.parallelize(std::vector<std::pair<int, [int*|int]>>());", "parallelize: a record is"),
    ("pairs.filter([]([|const] std::pair<long, long>& p) { return p.first > 0; });", "filter(f): f must take a const"),
    ("reals.flatMap[|<double>]([](double x, auto& emit) { emit(x); });", "name the output type"),
    ("reals.flatMap<[std::string|double]>([](double x, auto& emit) { emit(x); });", "emit(args...)"),
    ("reals.mapPartitions<double>([](auto&[|, auto&]) {});", "mapPartitions<U>(f)"),
    ("pairs.join(reals.keyBy([](double) { return [1|1L]; }));", "the same type of key"),
    ("pairs.partitionBy([NoEquals|Whole]());", "numPartitions(), getPartition(key) and =="),
    ("reals.keyBy([](double) { return [Opaque|Ordered](); }).sortByKey();", "sortByKey: the keys must have an order"),
    ("[pairs|reals].sum();", "sum(): the records must be numbers"),
    ('ctx.readHdf5<[std::set|std::vector]<int>>("file", "x");', "readHdf5: a row is made of"),
]


def choose(statement, side):
    return re.sub(r"\[([^\[\]|]*)\|([^\[\]|]*)\]", lambda match: match[side], statement)


class MisuseTest(ProgramTest):
    def test_each_misuse_gives_one_message_and_its_twin_compiles(self):
        commands = json.loads((BUILD / "compile_commands.json").read_text())
        words = shlex.split(next(entry["command"] for entry in commands if entry["file"].endswith("wordcount.cpp")))
        compiler = [word for word in words[: words.index("-o")] if not word.startswith("-W")]
        (self.folder / "faro.h").write_text("#include <faro/faro.hpp>\n")
        self.call(*compiler, "-x", "c++-header", "faro.h")

        def compile_body(body, succeeds):
            (self.folder / "use.cpp").write_text(PRELUDE + body + "\n}\n")
            return self.call(*compiler, "-include", "faro.h", "-fsyntax-only", "use.cpp", succeeds=succeeds).stderr

        compile_body("\n".join(choose(statement, 2) for statement, _ in MISUSES), succeeds=True)
        for statement, message in MISUSES:
            with self.subTest(statement):
                errors = re.findall(r"error: .*", compile_body(choose(statement, 1), succeeds=False))
                self.assertEqual(len(errors), 1, errors)
                self.assertIn(message, errors[0])


class ConsumerTest(ProgramTest):
    def test_the_readme_program_builds_against_the_installed_package(self):
        readme = (SOURCE / "README.md").read_text()
        (self.folder / "wordcount.cpp").write_text(re.findall(r"```cpp\n(.*?)```", readme, re.DOTALL)[0])
        (self.folder / "CMakeLists.txt").write_text(re.findall(r"```cmake\n(.*?)```", readme, re.DOTALL)[0])
        (self.folder / "text").write_text("to be or\nnot to be to\n")
        self.call("cmake", "--install", BUILD, "--prefix", "installed")
        self.call("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.folder / 'installed'}")
        self.call("cmake", "--build", "build")
        self.assertEqual(self.call("mpirun", "-n", 2, "build/wordcount", "text").stdout, "3 to\n2 be\n1 not\n1 or\n")
