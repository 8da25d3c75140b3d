#include "sim/engine/engine.hpp"

#include <algorithm>
#include <utility>

namespace collsim {

Engine::Engine(Network& network, const Stragglers& stragglers, const Draws& draws,
               Callbacks callbacks, StepCounter messages)
    : network_{network},
      stragglers_{stragglers},
      draws_{draws},
      callbacks_{std::move(callbacks)},
      messages_{messages},
      next_change_{network.next_change(now_)},
      rates_{network.rates(now_)},
      reducing_until_(network.cluster().gpus()),
      carried_(network.cluster().links()) {
  network.move_to(now_);
  route_traffic();
}

TaskId Engine::add(PlacedSchedule placed, FindPath route, std::int64_t series, MessageLog* log) {
  if (spare_tasks_.empty()) {
    spare_tasks_.push_back(static_cast<TaskId>(tasks_.size()));
    tasks_.emplace_back();
  }
  const TaskId task = spare_tasks_.back();
  spare_tasks_.pop_back();
  const Schedule& schedule = *placed.schedule;
  tasks_[task].emplace(Task{.progress = Progress{schedule},
                            .placed = placed,
                            .route = std::move(route),
                            .series = series,
                            .log = log,
                            .transfers = std::vector(schedule.connections.size(), no_transfer),
                            .open = std::int64_t{schedule.ranks} + schedule.connection_count()});
  follow_up(task);
  return task;
}

void Engine::join(TaskId task, Participant rank, Duration time) {
  timers_.push({.time = std::max(time, now_), .task = task, .subject = rank});
}

// Its number is not used again, so its timers find it gone.
void Engine::cancel(TaskId task) {
  for (FlowId id = 0; id < transfers_.size(); ++id) {
    if (transfers_[id].open && transfers_[id].task == task) cancel_transfer(id);
  }
  tasks_[task].reset();
}

void Engine::cancel_transfer(FlowId id) {
  Transfer& transfer = transfers_[id];
  if (std::exchange(transfer.sending, false)) --sending_;
  if (transfer.flowing) catch_up(transfer);
  transfer.is_last = true;
  departures_.set(id, never);
  std::erase(begun_, id);
  ended_.push_back(id);
}

void Engine::set_alarm(Duration time) {
  timers_.push({.time = std::max(time, now_), .kind = Timer::Kind::alarm});
}

bool Engine::run(Duration deadline) {
  for (share_links();; share_links()) {
    const Duration next = next_time();
    if (next == never) break;
    if (next > deadline) return false;
    if (next > longest_run) throw lasts_too_long();
    now_ = next;
    messages_.check();
    // A last byte that leaves as its link fails has left.
    while (departures_.next_time() == now_) depart(departures_.pop());
    if (next_change_ <= now_) change_network();
    while (!timers_.empty() && timers_.top().time == now_) {
      const Timer timer = timers_.top();
      timers_.pop();
      handle(timer);
    }
  }

  messages_.tell();
  return true;
}

Duration Engine::next_time() {
  const Duration event =
      std::min(departures_.next_time(), timers_.empty() ? never : timers_.top().time);
  if (sending_ == 0) return event;
  if (departures_.next_time() != never) return std::min(event, next_change_);
  // Every message under way is stuck, and only the end of an outage can free one.
  if (event == never && ++idle_changes_ > most_idle_changes) return never;
  return std::min(event, network_.next_outage_change(now_));
}

void Engine::handle(const Timer& timer) {
  if (timer.kind != Timer::Kind::alarm && !tasks_[timer.task]) return;
  switch (timer.kind) {
    case Timer::Kind::join: tasks_[timer.task]->progress.join(timer.subject); break;
    case Timer::Kind::waking: begin(timer.task, timer.subject); break;
    case Timer::Kind::landing: land(timer.task, timer.subject, timer.message); break;
    case Timer::Kind::arrival: arrive(timer.task, timer.subject); break;
    case Timer::Kind::alarm: return callbacks_.on_alarm();
  }
  follow_up(timer.task);
}

void Engine::depart(FlowId id) {
  Transfer& transfer = transfers_[id];
  const TaskId task = transfer.task;
  const ConnectionId connection = transfer.connection;
  transfer.sending = false;
  transfer.bytes_left = 0;
  --sending_;
  idle_changes_ = 0;
  ended_.push_back(id);

  Progress& progress = tasks_[task]->progress;
  const std::int32_t message = progress.counts(connection).left;
  const Duration flight = flight_time(transfer.path.latency, transfer.path.noise_span(),
                                      draw_number(tasks_[task]->series, message));
  transfer.last_arrival = std::max(transfer.last_arrival, now_ + flight);
  messages_.count(1);
  note(task, connection, message, &MessageTimes::left);

  progress.leave(connection);
  if (transfer.last_arrival == now_) {
    land(task, connection, message);
  } else {
    timers_.push({transfer.last_arrival, task, connection, message, Timer::Kind::landing});
  }
  follow_up(task);
}

// A GPU adds up the messages that it receives one after another.
void Engine::land(TaskId task, ConnectionId connection, std::int32_t message) {
  note(task, connection, message, &MessageTimes::landed);
  const Cluster& cluster = network_.cluster();
  if (cluster.reduce_bandwidth == unlimited) return arrive(task, connection);
  const Schedule& schedule = tasks_[task]->progress.schedule();
  const Connection& landed = schedule.connections[connection];
  const VertexId gpu = tasks_[task]->placed.vertices[landed.to];
  if (!landed.reduced_on_arrival || !cluster.is_gpu(gpu)) return arrive(task, connection);

  Duration& done = reducing_until_[gpu];
  done = std::max(done, now_);
  if (schedule.chunk_layout(landed).position(landed.sequence, message).step < landed.lap_steps()) {
    const Duration work = schedule.size(landed, message) / cluster.reduce_bandwidth;
    done = stragglers_.finish(gpu, done, stragglers_.slowed(gpu, done, work));
  }
  timers_.push({done, task, connection, message, Timer::Kind::arrival});
}

void Engine::arrive(TaskId task, ConnectionId connection) {
  Progress& progress = tasks_[task]->progress;
  note(task, connection, progress.counts(connection).arrived, &MessageTimes::arrived);
  progress.arrive(connection);
  if (progress.counts(connection).arrived == progress.counts(connection).total)
    --tasks_[task]->open;
}

void Engine::follow_up(TaskId task) {
  std::optional<Task>& state = tasks_[task];
  for (const ConnectionId connection : state->progress.begun())
    begin_unless_paused(task, connection);
  state->progress.begun().clear();
  for (const Participant rank : state->progress.finished()) {
    --state->open;
    callbacks_.on_finish(task, rank);
  }
  state->progress.finished().clear();
  if (state->open > 0) return;
  state.reset();
  spare_tasks_.push_back(task);
}

void Engine::note(TaskId task, ConnectionId connection, std::int32_t message,
                  Duration MessageTimes::* moment) {
  if (MessageLog* log = tasks_[task]->log) (*log)[connection][message].*moment = now_;
}

FlowId Engine::take_transfer() {
  if (spare_transfers_.empty()) {
    transfers_.emplace_back();
    return static_cast<FlowId>(transfers_.size() - 1);
  }
  const FlowId id = spare_transfers_.back();
  spare_transfers_.pop_back();
  return id;
}

void Engine::route_traffic() {
  for (const FlowId id : std::exchange(traffic_, {})) spare_transfers_.push_back(id);
  for (const Path& path : network_.route_traffic(draws_)) {
    rates_->start(traffic_.emplace_back(take_transfer()), path.load_span(), path.top_rate,
                  path.in_flight());
  }
}

// What a paused GPU has on the wire goes on, but it starts nothing new.
void Engine::begin_unless_paused(TaskId task, ConnectionId connection) {
  if (stragglers_.any_pause()) {
    const auto [schedule, vertices] = tasks_[task]->placed;
    const Duration awake =
        stragglers_.awake(vertices[schedule->connections[connection].from], now_);
    if (awake > now_) return timers_.push({awake, task, connection, 0, Timer::Kind::waking});
  }
  begin(task, connection);
}

void Engine::begin(TaskId task, ConnectionId connection) {
  Task& state = *tasks_[task];
  const Schedule& schedule = state.progress.schedule();
  FlowId& id = state.transfers[connection];
  if (id == no_transfer) {
    id = take_transfer();
    Transfer& opened = transfers_[id];
    opened.task = task;
    opened.connection = connection;
    opened.last_arrival = now_;
    opened.open = true;
    opened.bytes_on_wire = 0;
    state.route(opened.path, connection);
  }
  Transfer& transfer = transfers_[id];
  const Progress::Counts& counts = state.progress.counts(connection);
  note(task, connection, counts.left, &MessageTimes::began);
  transfer.sending = transfer.fresh = true;
  transfer.is_last = counts.begun == counts.total;
  transfer.bytes_left = schedule.size(schedule.connections[connection], counts.begun - 1).count;
  transfer.bytes_on_wire += transfer.bytes_left;
  transfer.since = now_;
  ++sending_;
  begun_.push_back(id);
}

void Engine::stop_ended() {
  for (const FlowId id : ended_) {
    Transfer& transfer = transfers_[id];
    if (transfer.sending) continue;
    if (std::exchange(transfer.flowing, false)) rates_->stop(id);
    if (transfer.is_last && std::exchange(transfer.open, false)) {
      count_carried(transfer);
      spare_transfers_.push_back(id);
    }
  }
}

// All that began or ended at one instant is shared out together.
void Engine::share_links() {
  stop_ended();
  for (const FlowId id : begun_) {
    Transfer& transfer = transfers_[id];
    if (transfer.flowing || transfer.path.top_rate == Bandwidth{}) continue;
    transfer.flowing = true;
    rates_->start(id, transfer.path.load_span(), transfer.path.top_rate, transfer.path.in_flight());
  }
  for (const FlowId id : rates_->settle()) {
    if (transfers_[id].flowing) retime(id);
  }
  for (const FlowId id : begun_) {
    if (transfers_[id].fresh && transfers_[id].flowing) retime(id);
  }
  ended_.clear();
  begun_.clear();
}

void Engine::catch_up(Transfer& transfer) {
  if (transfer.since == now_) return;
  const double sent = transfer.rate.bytes_per_second * Seconds{now_ - transfer.since}.count();
  transfer.bytes_left = std::max(0.0, transfer.bytes_left - sent);
  transfer.since = now_;
}

void Engine::retime(FlowId id) {
  Transfer& transfer = transfers_[id];
  const Bandwidth rate = rates_->rate(id);
  if (!std::exchange(transfer.fresh, false) && rate == transfer.rate) return;
  catch_up(transfer);
  transfer.rate = rate;
  departures_.set(id, now_ + on_clock(Seconds{transfer.bytes_left / rate.bytes_per_second}));
}

void Engine::count_carried(Transfer& transfer) {
  const double sent = transfer.bytes_on_wire - transfer.bytes_left;
  for (const Load& load : transfer.path.loads) carried_[load.link] += sent * load.fraction;
  transfer.bytes_on_wire = transfer.bytes_left;
}

// Every connection takes a new route, and the bytes that it has sent stay sent.
void Engine::change_network() {
  for (const FlowId id : traffic_) rates_->stop(id);
  network_.move_to(now_);
  next_change_ = network_.next_change(now_);
  departures_ = {};
  begun_.clear();
  for (FlowId id = 0; id < transfers_.size(); ++id) {
    Transfer& transfer = transfers_[id];
    if (!transfer.open || (transfer.is_last && !transfer.sending)) continue;
    if (std::exchange(transfer.flowing, false)) {
      catch_up(transfer);
      rates_->stop(id);
    }
    count_carried(transfer);
    tasks_[transfer.task]->route(transfer.path, transfer.connection);
    transfer.since = now_;
    transfer.fresh = transfer.sending;
    if (transfer.sending) begun_.push_back(id);
  }
  route_traffic();
}

void Engine::report_cut_off() const {
  for (const Transfer& transfer : transfers_) {
    if (!transfer.sending) continue;
    throw cut_off(network_.cluster(), tasks_[transfer.task]->placed, transfer.connection,
                  network_.broken_link(transfer.path));
  }
}

void Engine::report_deadlock() const {
  for (const std::optional<Task>& task : tasks_) {
    if (task && task->progress.all_joined())
      throw deadlock(network_.cluster(), task->placed, task->progress);
  }
}

}  // namespace collsim
