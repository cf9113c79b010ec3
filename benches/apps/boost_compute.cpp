// Boost.Compute's algorithms over random numbers.
#include "device.h"

#include <algorithm>
#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>
#include <numeric>

namespace compute = boost::compute;
using compute::lambda::_1;

int main(int argc, char **argv) {
    bool on_gpu = open_device(argc, argv);
    compute::command_queue line(queue);
    std::vector<unsigned> keys(on_gpu ? 1 << 24 : 1 << 20), found(keys.size());
    for (size_t at = 0; at < keys.size(); at++) keys[at] = (noise(at) + 1) * 1e9;
    auto hashed = [](unsigned key) { return key * key + 12345u; };
    unsigned sum = std::transform_reduce(keys.begin(), keys.end(), 0u, std::plus(), hashed), total = 0;
    auto low = std::count_if(keys.begin(), keys.end(), [&](unsigned key) { return hashed(key) < 1u << 30; });

    compute::vector<unsigned> input(keys.begin(), keys.end(), line), sorted(input, line), scanned(input, line);
    for (int round = 0; round < (on_gpu ? 20 : 4); round++) {
        compute::transform(input.begin(), input.end(), sorted.begin(), _1 * _1 + 12345u, line);
        CHECK(compute::copy_if(sorted.begin(), sorted.end(), scanned.begin(), _1 < 1u << 30, line) - scanned.begin() != low);
        compute::sort(sorted.begin(), sorted.end(), line);
        compute::reduce(sorted.begin(), sorted.end(), &total, line);
        compute::inclusive_scan(sorted.begin(), sorted.end(), scanned.begin(), line);
    }
    compute::copy(sorted.begin(), sorted.end(), found.begin(), line);
    CHECK(!std::is_sorted(found.begin(), found.end()) || std::reduce(found.begin(), found.end()) != sum);
    CHECK(total != sum || (scanned.end() - 1).read(line) != sum);
}
