#include "api/public_errors.hpp"

#include "api/command.hpp"
#include "api/reply.hpp"
#include "kernels/backend.hpp"
#include "sim/engine/unfinished.hpp"

namespace collsim {

void rethrow_in_public() {
  try {
    throw;
  } catch (const BadInput& error) {
    throw InvalidScenario{finding_of(Finding::Severity::error, error.diagnostic).message()};
  } catch (const BackendUnavailable& error) {
    refuse_call(error.what(), "--backend cpu gives the same bits");
  } catch (const Interrupted& error) {
    throw Stopped{error.what()};
  } catch (const Unfinished& error) {
    throw CannotFinish{error.what()};
  } catch (const WriteFailure& error) {
    throw CannotFinish{error.what()};
  }
}

}  // namespace collsim
