# `make rpm` fills in the two versions.
%global slurm_release @SLURM_RELEASE@

Name:           profit
Version:        @VERSION@
Release:        1.slurm%{slurm_release}%{?dist}
Summary:        Performance reports for Slurm jobs
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc make pkgconfig dejavu-sans-fonts google-droid-sans-fonts
BuildRequires:  (slurm-devel >= %{slurm_release} with slurm-devel < %{slurm_release}.999)
BuildRequires:  binutils-devel capstone-devel cjson-devel elfutils-devel elfutils-libelf-devel hwloc-devel
BuildRequires:  fribidi-devel inih-devel libharu-devel papi-devel sqlite-devel uthash-devel zlib-devel
Requires:       (slurm >= %{slurm_release} with slurm < %{slurm_release}.999)
Requires:       dejavu-sans-fonts
Suggests:       google-droid-sans-fonts

%description
With this SPANK plugin, "sbatch --profit-report" leaves a PDF, a text report
and a SQLite file beside the job's output. They say what the job used, what
it wasted and what to change. No daemon or database server is needed.

This build is for Slurm %{slurm_release}.

%prep
%autosetup

%build
%configure --disable-option-checking MPICC= MPICH_CC= NVCC= OPENACC_CC=
%make_build product

%install
%make_install
# Only an executable library is stripped and searched for dependencies.
chmod 755 %{buildroot}%{_libdir}/slurm/spank_profit.so

%files
%license COPYING
%doc %{_datadir}/doc/profit/
%dir %{_sysconfdir}/profit
%config(noreplace) %{_sysconfdir}/profit/profit.conf
%config %{_sysconfdir}/profit/[!p]*.conf
%{_bindir}/profit
%{_libdir}/slurm/spank_profit.so
%{_libexecdir}/profit/
%{_datadir}/profit/
%{_datadir}/bash-completion/completions/profit
%{_mandir}/man?/*profit*
