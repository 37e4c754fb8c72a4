/// A survey: find the periods of many stars, on as many machines as you have.
///
/// pcc::mpi::distribute gives each star to a rank that is free, where the marked loop runs on that rank's own device.
/// Results come back to rank 0 in order, so the output file is also the checkpoint: run the same command again after
/// an interruption, and it goes on from the last whole line. survey.slurm runs it on a cluster.
///
/// The arguments are the file for the results, and light curves as period_search.cpp reads them. With no curves, the
/// program makes its own.
///
/// Run:  examples/mpi/run 2 survey periods.tsv
/// See:  docs/mpi.md
#include "../periodogram.hpp"

#include <pcc/mpi.hpp>

#include <cstdio>
#include <filesystem>
#include <iomanip>

constexpr int made_up_stars = 16;

double period_hours(const light_curve& curve) {
  const frequency_grid grid = frequencies_for(curve);
  std::vector<double> power(grid.count);
  [[parallel]] for (int f = 0; f < grid.count; ++f)
    power[f] = power_at(curve, grid.step * (f + 1));
  return grid.hours(1 + int(std::ranges::max_element(power) - power.begin()));
}

double made_up_period_hours(std::size_t star) {
  const double truth = 3 + 0.37 * star, found = period_hours(make_light_curve(truth, 60));
  if (std::abs(found - truth) > 1e-2) throw std::runtime_error("that is not the data's period");
  return found;
}

struct result {
  double period_hours, seconds_of_work;
};

std::string label(const std::string& name) { return (std::ostringstream() << std::quoted(name) << '\t').str(); }

/// Counts the stars that the file has, and drops a line that was cut short.
std::size_t resume(const std::string& path, const std::vector<std::string>& names) {
  std::ifstream file(path);
  std::size_t done = 0, bytes = 0;
  for (std::string line; std::getline(file, line); ++done, bytes += line.size() + 1) {
    const std::string start = done < names.size() ? label(names[done]) : "\n";
    if (!line.starts_with(start) && !(file.eof() && start.starts_with(line)))
      throw std::runtime_error(path + " holds something other than the results for these stars");
    if (file.eof()) break;
  }
  if (file.is_open()) std::filesystem::resize_file(path, bytes);
  return done;
}

void show_progress(std::size_t done, std::size_t all) {
  const std::string bar(40 * done / all, '#');
  std::fprintf(stderr, "\r[%-40s] %zu of %zu%s", bar.c_str(), done, all, done == all ? "\n" : "");
}

void survey(int rank, const std::string& path, const std::vector<std::string>& files) {
  std::vector<std::string> names = files;
  for (int star = 0; files.empty() && star < made_up_stars; ++star) names.push_back("star " + std::to_string(star));

  std::size_t done = 0;
  std::ofstream results;
  if (rank == 0) {
    done = resume(path, names);
    results.open(path, std::ios::app);
    show_progress(done, names.size());
  }
  const double start = MPI_Wtime();
  double seconds_of_work = 0;
  pcc::mpi::distribute(
      done, names.size(),
      [&](std::size_t star) {
        const double taken = MPI_Wtime();
        const double hours = files.empty() ? made_up_period_hours(star) : period_hours(read_light_curve(files[star]));
        return result{hours, MPI_Wtime() - taken};
      },
      [&](std::size_t star, const result& found) {
        if (!(results << label(names[star]) << found.period_hours << '\n' << std::flush))
          throw std::runtime_error(path + " cannot be written");
        seconds_of_work += found.seconds_of_work;
        show_progress(star + 1, names.size());
      });
  if (rank == 0)
    std::printf("%zu stars in %.3f s, with %.3f s of work\n", names.size() - done, MPI_Wtime() - start,
                seconds_of_work);
}

int main(int argc, char** argv) {
  int thread_support = 0; // pcc has threads of its own, which never call MPI
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
  int rank = 0, status = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  try {
    if (argc < 2) throw pcc::error("usage: survey RESULTS [LIGHT_CURVE...]");
    survey(rank, argv[1], {argv + 2, argv + argc});
  } catch (const pcc::error& error) { // on every rank
    if (rank == 0) std::fprintf(stderr, "\nsurvey: %s\n", error.what());
    status = 1;
  } catch (const std::exception& error) { // on one rank, for which the others would wait
    std::fprintf(stderr, "survey: %s\n", error.what());
    return 1;
  }
  MPI_Finalize();
  return status;
}
