/** @file
 * Task graphs for C++.
 */
#ifndef FILCH_CPP_GRAPH_HPP
#define FILCH_CPP_GRAPH_HPP

#include <filch/cpp/loops.hpp>
#include <filch/graph.h>

#include <vector>

namespace filch {

/** Owns a filch_graph: callables and their order, built once and run many times. One thread at a
 * time may use it. */
class graph {
public:
    /** A node's number. They count from 0. */
    using node = filch_node;

    /** Makes a graph that runs in the pool of the calling task, or else the default pool. */
    graph() { impl::throw_if_error(filch_graph_create(nullptr, &handle_)); }

    /** Makes a graph that runs in `in`. */
    explicit graph(pool &in)
    {
        impl::throw_if_error(filch_graph_create(in.native_handle(), &handle_));
    }

    graph(const graph &) = delete;
    graph &operator=(const graph &) = delete;
    ~graph() { filch_graph_destroy(handle_); }

    /** Adds a node that calls a copy of `f` in each run. `name` is copied too. */
    template <class F>
    node add(F &&f, const char *name = nullptr)
    {
        using own = step<std::decay_t<F>>;
        auto drop = [](void *spent) noexcept { delete static_cast<own *>(spent); };
        steps_.push_back(any_step(new own{std::forward<F>(f), thrown_}, drop));
        node added = 0;
        int status = filch_graph_add_node(handle_, own::run, steps_.back().get(), name, &added);
        if (status != 0)
            steps_.pop_back();
        impl::throw_if_error(status);
        return added;
    }

    /** Makes `after` run only when `before` has returned. */
    void add_edge(node before, node after)
    {
        impl::throw_if_error(filch_graph_add_edge(handle_, before, after));
    }

    /** Runs each node once, after those it depends on. It stops and throws as a loop does, and a
     * cycle throws `ELOOP`. Of the options it uses `name` and `group`. */
    void run(const loop_options &options = {})
    {
        auto chosen = impl::native_common<filch_graph_options>(options);
        int status = filch_graph_run_with(handle_, &chosen);
        if (status == -EBUSY) /* any exception is the other run's */
            impl::throw_error(status);
        thrown_.conclude(status);
    }

    /** The C graph, for the rest of the C API. This object still owns it. */
    filch_graph *native_handle() const noexcept { return handle_; }

private:
    template <class F>
    struct step {
        F f;
        impl::first_exception &thrown;

        static int run(void *arg) noexcept
        {
            auto &self = *static_cast<step *>(arg);
            return self.thrown.guard_step(self.f) ? 0 : -ECANCELED;
        }
    };
    using any_step = std::unique_ptr<void, filch_fn>;

    filch_graph *handle_ = nullptr;
    std::vector<any_step> steps_;
    impl::first_exception thrown_;
};

} // namespace filch

#endif
