#include "fft.h"

#include <clFFT.h>

static clfftPlanHandle handle;

static void plan(Shape shape, cl_mem *data, size_t bytes) {
    clfftSetupData setup;
    CHECK(handle ? clfftDestroyPlan(&handle) : clfftInitSetupData(&setup) || clfftSetup(&setup));
    CHECK(clfftCreateDefaultPlan(&handle, context, shape.dimensions, shape.sides));
    CHECK(clfftSetPlanBatchSize(handle, shape.batch));
    CHECK(clfftBakePlan(handle, 1, &queue, NULL, NULL));
}

static void transform(int is_inverse, cl_mem *data) {
    clfftDirection direction = is_inverse ? CLFFT_BACKWARD : CLFFT_FORWARD;
    CHECK(clfftEnqueueTransform(handle, direction, 1, &queue, 0, NULL, NULL, data, NULL, NULL));
}
